// Every call pushes a context, a recursive one too. Calls in a row are never on the stack together.
function descend(level) {
  var own = `level ${level}`;
  console.log("enter", own);
  if (level < 2) descend(level + 1);
  console.log("leave", own);
}
descend(0);
descend(2);
