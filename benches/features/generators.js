const SCALE = 10;
// Pipelines of generators, delegation, and calls of `next`.
function* range(count) {
  for (let i = 0; i < count; i++) yield i;
}
function* map(items, change) {
  for (const item of items) yield change(item);
}
function* twice(count) {
  yield* range(count);
  yield* range(count);
}
let sum = 0;
for (let round = 0; round < 200 * SCALE; round++) {
  for (const value of map(twice(1000), (n) => n * 3)) sum = (sum + value) | 0;
  const numbers = range(1000);
  for (let step = numbers.next(); !step.done; step = numbers.next()) sum ^= step.value;
}
console.log(sum);
