const SCALE = 10;

// Callbacks, copies and searches, on short arrays and on long ones.
let checksum = 0;
const mix = (value) => (checksum = (checksum * 31 + value) | 0);

const long = Array.from({ length: 50000 * SCALE }, (_, index) => (index * 7919) % 10007);
for (let round = 0; round < 3; round++) {
  mix(long.map((it) => it + round).filter((it) => it % 3 === 0).reduce((sum, it) => (sum + it) | 0, 0));
  long.forEach((it) => (checksum ^= it));
  mix(long.findIndex((it) => it < 0) + long.indexOf(-1) + long.includes(10006));
  mix(long.slice(1).concat(long).reverse()[round]);
  mix(long.join().length);
}

for (let round = 0; round < 30000 * SCALE; round++) {
  const short = new Array(6).fill(round);
  short.push(1, 2);
  short.unshift(short.pop());
  short.splice(2, 1, 3, 4);
  mix(short.slice(2).concat(short).indexOf(1) + short.some((it) => it === 4));
}
console.log(checksum);
