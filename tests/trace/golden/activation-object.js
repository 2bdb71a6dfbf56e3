// The environment of a call outlives its context, until the closure goes.
function makeTicket() {
  var number = 41;
  var scrap = "unused";
  function next() {
    return ++number;
  }
  return next;
}
var first = makeTicket();
var second = makeTicket();
console.log(first());
second = null;
