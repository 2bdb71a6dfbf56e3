// The fast paths for small numbers agree with the general path at zero and at 2 ** 31.
const show = (x) => (Object.is(x, -0) ? "-0" : String(x));
const edges = [0, -0, 0.49999999999999994, 0.5, -0.5, -1.5, 2147483646.5, 2147483647.5, -2147483648, 2 ** 52 + 1, NaN, "2.5"];
for (const name of ["floor", "ceil", "round", "trunc", "abs", "sign"]) console.log(name, edges.map((x) => show(Math[name](x))).join(" "));
console.log([Math.max(-0, 0), Math.min(0, -0), Math.max(1, NaN, 2), Math.min(-1, 1), Math.max()].map(show).join(" "));
console.log(Math.hypot(3e200, 4e200), Math.hypot(0.1, 0.2, 0.3), Math.hypot(NaN, 0), Math.hypot(NaN, Infinity), Math.hypot());
console.log(Math.exp(2), Math.log(10), Math.sin(1e22), Math.tan(1), Math.atan2(1, 3), Math.log10(1000), Math.cbrt(27), Math.acosh(-1e10));
