// Ties round up, and digits past the seventeenth are exact.
console.log([0.5, 2.5, -2.5, -0.1, -0, 1e21].map((x) => x.toFixed(0)).join(" "), 1.005.toFixed(2), 0.125.toFixed(2), 0.1.toFixed(30));
console.log(25..toPrecision(1), 99.99.toPrecision(3), 1e23.toPrecision(16), 5e-324.toPrecision(5), 0.00000123.toPrecision(2), 0..toPrecision(3));
console.log(1250..toExponential(1), 123.456.toExponential(), 0..toExponential(), 1e-7.toExponential(), Number.MAX_VALUE.toExponential(20));
console.log(0.1.toString(3), (-255.5).toString(16), 1e21.toString(7), (1 - 2 ** -53).toString(36), (2 ** 53).toString(2).length);
console.log([1234567.891, -0, 1.0005, 999.9996, -1e-7, 1e21, -Infinity, NaN, -123456n, 100n].map((x) => x.toLocaleString()).join(" "));

console.log(["  -0x1Fz", "12px", "\u3000 7\u3000", "", "-", "0x", "9007199254740993", "9".repeat(400), 1e21].map((x) => parseInt(x)).join(" "));
console.log(["1.5e3x", ".5.5", "5.e", "1e+", "-Infinityx", ".e1", "\u30002\u3000", "inf"].map(parseFloat).join(" "), parseInt("zz", 36));
console.log(parseInt("0".repeat(1e5) + "1".repeat(70), 2), Number("0x" + "f".repeat(1e5)), Number("0x+1"), 1 / parseInt("-0"));

let seed = 1, checksum = 0;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
for (let i = 0; i < 500; i++) {
  const x = (random(2e6) - 1e6) / 2 ** random(12) / 10 ** (random(30) - 12);
  const text = x.toFixed(random(30)) + x.toPrecision(1 + random(25)) + x.toExponential(random(25)) + x.toString(2 + random(35)) + x.toLocaleString();
  for (let j = 0; j < text.length; j++) checksum = (checksum * 31 + text.charCodeAt(j)) | 0;
}
console.log(checksum);

for (const attempt of [() => 1..toFixed(101), () => 1..toPrecision(0), () => 1..toExponential(-1), () => 1n.toString(37)]) {
  try { attempt(); } catch (error) { console.log(String(error)); }
}
