const SCALE = 10;
// Throwing errors through a few calls, and `finally`.
function check(n, depth) {
  if (depth > 0) return check(n, depth - 1) + 1;
  if (n % 2) throw new RangeError("odd");
  if (n % 4) throw n;
  return n;
}
let sum = 0;
for (let i = 0; i < 60000 * SCALE; i++) {
  try {
    sum = (sum + check(i, 3)) | 0;
  } catch (error) {
    sum += error instanceof RangeError ? error.message.length : 1;
  } finally {
    sum ^= 1;
  }
}
console.log(sum);
