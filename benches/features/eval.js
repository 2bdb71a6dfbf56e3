const SCALE = 10;
// Direct and indirect `eval`, `Function`, and `with`.
function direct(a, b) {
  return eval("a * " + (b % 100) + " + b");
}
let sum = 0;
const scope = { weight: 3 };
for (let i = 0; i < 6000 * SCALE; i++) {
  sum = (sum + direct(i, i + 1) + (0, eval)("[1, 2, " + i + "].length")) | 0;
  sum ^= new Function("x", "return x + " + i)(1);
  // eslint-disable-next-line no-with, no-undef
  with (scope) for (let j = 0; j < 10; j++) sum = (sum + weight) | 0;
}
console.log(sum);
