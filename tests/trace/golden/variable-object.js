// Every name exists before the first statement runs.
function brew(cups) {
  var leaf = "oolong";
  var pour = function gently() {};
  let ready = true;
  function boil() {}
}
brew(4);
