// No semicolon is inserted before a parenthesis, so this calls eval's result.
try {
  eval("var declared = 1")
  (function () { console.log("never runs"); })()
} catch (error) {
  console.log(error.name, declared);
}
