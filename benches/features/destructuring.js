const SCALE = 10;
// Patterns, defaults, rest and spread.
const pair = (n) => [n, n + 1];
const total = (first, ...others) => first + others.length;
function describe({ x, y = 2, ...rest }, [a, b]) {
  return x + y + a + b + rest.z;
}
let sum = 0;
for (let i = 0; i < 60000 * SCALE; i++) {
  let [a, b] = pair(i);
  [a, b] = [b, a];
  const point = { x: a & 7, z: 1 };
  const { x, z } = { ...point, z: b & 3 };
  sum = (sum + x + z + describe(point, pair(1)) + total(...pair(2), ...[1, 2, 3])) | 0;
}
console.log(sum);
