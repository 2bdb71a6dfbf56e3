// Before a body runs, its arguments, parameters and functions exist, and its vars are undefined.
function weigh(grams) {
  console.log(arguments.length, arguments[0], grams, typeof round, unit, format);
  var unit = "g";
  var format = function ownName() {};
  function round() {}
  console.log(arguments.length, arguments[0], grams, typeof round, unit, typeof format, typeof ownName);
}
weigh(250);
