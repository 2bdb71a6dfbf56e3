// A returned function keeps the variables of the call that made it, and each call has its own.
function makeCounter(start) {
  var count = start;
  function next() { return ++count; }
  return next;
}
var first = makeCounter(0), second = makeCounter(100);
console.log(first(), first(), second(), first(), first === second);
