const SCALE = 10;
// `for-of` and `for-in` over arrays, strings, objects and iterators written in script.
const numbers = Array.from({ length: 1000 }, (_, i) => i);
const record = { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 };
const countdown = {
  [Symbol.iterator]() {
    let left = 200;
    return { next: () => ({ value: left, done: left-- === 0 }) };
  },
};
let sum = 0;
for (let round = 0; round < 500 * SCALE; round++) {
  for (const n of numbers) sum = (sum + n) | 0;
  for (const [index, n] of numbers.slice(0, 100).entries()) sum ^= index + n;
  for (const letter of "the quick brown fox jumps over the lazy dog") sum += letter === " ";
  for (let i = 0; i < 100; i++) for (const key in record) sum = (sum + record[key]) | 0;
  for (const n of countdown) sum ^= n;
}
console.log(sum);
