// A context for each call, even of the same function.
function countdown(n) {
  if (n === 0) return "liftoff";
  return countdown(n - 1);
}
console.log(countdown(2));
