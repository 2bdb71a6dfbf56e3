const SCALE = 10;

// Sorting numbers, records and strings, at random and in the orders that trip up quicksort.
const length = 10000 * SCALE;
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) % 1000000;
let checksum = 0;
const mix = (value) => (checksum = (checksum * 31 + value) | 0);

for (const keyAt of [random, (index) => index, (index) => -index, () => 0, (index) => Math.min(index, length - index)]) {
  const keys = Array.from({ length }, (_, index) => keyAt(index));
  mix(keys.toSorted((a, b) => a - b)[length >> 1]);
  mix(keys.map((key, index) => ({ key, index })).sort((a, b) => a.key - b.key)[length >> 1].index);
  mix(keys.sort()[length >> 1]);
}
console.log(checksum);
