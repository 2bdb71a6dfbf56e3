// Prints the arguments at which a function misses an exactly known result.
function printMisses(label, first, last, isExact) {
  const misses = [];
  for (let n = first; n <= last; n++) if (!isExact(n)) misses.push(n);
  console.log(label, misses);
}
const getPowerOfTwo = (n) => (n >= 0 ? Number(1n << BigInt(n)) : Number.MIN_VALUE * Number(1n << BigInt(n + 1074 >> 1)) * Number(1n << BigInt(n + 1075 >> 1)));
// Powers are correctly rounded. Node misses 10 ** 23, 10 ** 210, 3 ** 34 and 3 ** 61.
printMisses("10 ** n", -323, 308, (n) => 10 ** n === Number(`1e${n}`) && Math.pow(10, n) === 10 ** n);
printMisses("2 ** n", -1074, 1023, (n) => 2 ** n === getPowerOfTwo(n));
printMisses("3 ** n", 0, 200, (n) => 3 ** n === Number(3n ** BigInt(n)));
printMisses("log10", -307, 308, (n) => Math.log10(Number(`1e${n}`)) === n);
printMisses("log2", -1074, 1023, (n) => Math.log2(getPowerOfTwo(n)) === n);
printMisses("cbrt", -1000, 1000, (n) => Math.cbrt(n * n * n) === n);
printMisses("sqrt", 0, 1000, (n) => Math.sqrt(n * n) === n && (n * n) ** 0.5 === n);

const { E, PI, LN2, LN10, LOG2E, LOG10E, SQRT2 } = Math;
const points = [
  ["exp", 1, E], ["exp", 0, 1], ["exp", LN2, 2], ["expm1", -0, -0], ["log", E, 1], ["log", 1, 0], ["log", 2, LN2],
  ["log", 10, LN10], ["log1p", 1, LN2], ["log2", E, LOG2E], ["log10", E, LOG10E], ["log10", 0, -Infinity],
  ["sin", PI / 2, 1], ["cos", PI, -1], ["tan", -0, -0], ["asin", 1, PI / 2], ["acos", -1, PI], ["atan", 1, PI / 4],
  ["atan2", 1, 1, PI / 4], ["atan2", 0, -1, PI], ["hypot", 3, 4, 5], ["hypot", 5, 12, 13], ["pow", 2, 0.5, SQRT2],
  ["pow", E, 1, E], ["sinh", -0, -0], ["cosh", 0, 1], ["tanh", 0, 0], ["tanh", -0, -0], ["tanh", -Infinity, -1], ["acosh", 1, 0],
];
console.log(points.filter(([name, ...values]) => !Object.is(Math[name](...values.slice(0, -1)), values.at(-1))));
// As Node prints them.
console.log(Math.cosh(1), Math.cosh(0.5), Math.sinh(1), Math.sinh(-30), Math.tanh(0.5), Math.tanh(-0.9), Math.log10(2), Math.log10(0.3));
