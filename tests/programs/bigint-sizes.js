// Operands on both sides of 64 bits, where machine arithmetic falls back to arbitrary precision.
const sizes = [0n, 1n, 3n, 62n, 63n, 64n, 2n ** 31n, 2n ** 62n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n + 1n];
const operands = sizes.flatMap((size) => [size, -size]);
let checksum = 0n;
const add = (value) => (checksum = (checksum * 1000003n + value) % (2n ** 127n - 1n));
for (const a of operands) {
  for (const b of operands) {
    [a + b, a - b, a * b, a & b, a | b, a ^ b].forEach(add);
    if (b) [a / b, a % b].forEach(add);
    if (b >= -64n && b <= 64n) [a << b, a >> b].forEach(add);
  }
  let up = a, down = a;
  [-a, ~a, ++up, --down].forEach(add);
  for (const bits of [0, 1, 8, 63, 64, 65, 130]) [BigInt.asIntN(bits, a), BigInt.asUintN(bits, a)].forEach(add);
}
console.log(String(checksum));

const large = 7n ** 60000n;
console.log(BigInt(String(large)) === large, large.toString(36).slice(-12), String(BigInt.asIntN(2 ** 53 - 1, -5n)), String(BigInt(1e21)));

for (const attempt of [() => BigInt(1.5), () => BigInt.asUintN(2 ** 40, -1n), () => 1n << 2n ** 40n, () => 2n ** 2n ** 40n, () => 1n % 0n]) {
  try { attempt(); } catch (error) { console.log(String(error)); }
}
