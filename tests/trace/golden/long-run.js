// What repeats is left out.
function square(n) {
  return n * n;
}
let total = 0;
for (let i = 0; i < 1000; i++) total += square(i);
console.log(total);
