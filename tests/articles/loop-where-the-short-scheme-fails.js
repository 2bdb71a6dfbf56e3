// Four loop behaviours that a simpler desugaring does not preserve.
const pairs = [];
for (let row = 0; row < 2; row++) {
  for (let column = 0; ; column++) {
    pairs.push(() => `${row}${column}`);
    if (column === 1) break;
  }
}
console.log("nested loops break separately:", pairs.map((read) => read()).join(" "));

for (let n = 0, first = () => n; n < 3; n++) {
  if (n === 2) console.log("the initialiser has its own variable:", first());
}

var size = 1;
try {
  for (let size = size; size < 2; size++) pairs.push(() => size);
} catch (error) {
  console.log("the head has a dead zone:", error.name);
}

console.log("the loop has a value:", eval("for (let n = 0; n < 3; n++) (() => n * 10)();"));
