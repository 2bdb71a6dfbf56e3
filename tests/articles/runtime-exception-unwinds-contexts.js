// An exception unwinds execution contexts innermost first, and preserves the catching function's variables.
function visit(depth) {
  try {
    if (depth === 3) throw new RangeError("too deep");
    visit(depth + 1);
  } finally {
    console.log("leaving", depth);
  }
}
(function () {
  var own = "intact";
  try { visit(1); } catch (error) { console.log(error.name, error.message, own); }
})();
