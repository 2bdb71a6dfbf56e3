// Environments that nothing refers to are garbage, cycles included. Those still in use stay intact.
function link(value) {
  var node = { value: value, padding: [value, value, value], self: () => node };
  return node.self;
}
var kept = [];
for (var n = 0; n < 3000; n++) {
  var made = link(n);
  if (n % 1000 === 0) kept.push(made);
}
console.log(kept.map((self) => self().self().value).join(" "));
