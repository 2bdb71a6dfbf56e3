// A name is looked up where the function was written, not in its caller.
var place = "global";
function where() { return place; }
function caller() {
  var place = "caller";
  function nested() { return place; }
  return `${where()} ${nested()}`;
}
console.log(caller());
