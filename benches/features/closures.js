const SCALE = 10;
// Closures made in `let` loops, and calls through captured variables.
let sum = 0;
function counter() {
  let count = 0;
  return () => ++count;
}
for (let round = 0; round < 300 * SCALE; round++) {
  const callbacks = [];
  for (let i = 0; i < 500; i++) callbacks.push(() => i + round);
  for (let i = 0; i < callbacks.length; i++) sum = (sum + callbacks[i]()) | 0;
  const next = counter();
  while (next() < 1000) sum ^= 1;
}
console.log(sum);
