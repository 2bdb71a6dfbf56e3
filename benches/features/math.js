const SCALE = 10;
// Rounding, clamping, hashing and trigonometry, as games and simulations use them.

let checksum = 0;
const add = (number) => (checksum = (checksum * 31 + number) | 0);

for (let i = 1; i < 150000 * SCALE; i++) {
  const x = i / 100;
  add(Math.floor(x) + Math.round(x) + Math.ceil(x) + Math.abs(500 - i));
  add(Math.min(Math.max(i & 511, 16), 255) + Math.imul(i, 0x01000193) + Math.clz32(i));
  add(Math.sqrt(x) + Math.sin(x) * Math.cos(x) + Math.log(x) + Math.pow(x, 0.3) + Math.hypot(x, 3) > i % 20000);
}

console.log(checksum);
