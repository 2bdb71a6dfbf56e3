// An eval declares in its calling context.
eval("var harbour = 'global'");
function voyage() {
  eval("var cabin = 'local'");
  return cabin;
}
console.log(harbour, voyage(), typeof cabin);
