console.log(JSON.stringify({ a: undefined, 1: [undefined, , NaN, -0], b: {}, c: [], d: { e() {} }, f: Object(1), g: new Date(0) }, null, 1));
console.log(escape(JSON.stringify(['plain text, then " and \\ and \n\x01\x7F', "\u0100\uD83D\uDE00\uD83D \uDE00\uD83D\"", { "\u0100": undefined }])));
console.log(JSON.stringify({ b: 1, a: { b: 2, c: 3 }, 1: 4 }, ["a", 1, "b", "a"]), JSON.stringify([JSON.rawJSON("1e1000")]));

// The keys are collected first, but each value is read when its key is serialized.
const changing = { a: { toJSON: () => (delete changing.c, (changing.b = "new"), (changing.z = 0)) }, b: "old", c: 1, get d() { return "got"; } };
console.log(JSON.stringify(Object.defineProperty(changing, "hidden", { value: 1 })));

// Cycles near the top and far down. An object that merely appears twice is no cycle.
class Link {}
for (const [length, target] of [[0, 0], [1, 0], [2, 0], [50, 0], [50, 40]]) {
  const shared = {}, chain = [new Link()];
  for (let i = 0; i < length; i++) chain.push((chain[i][i % 2 ? 0 : "next"] = i % 2 ? new Link() : [, shared, shared]));
  console.log(JSON.stringify(chain[0]).length);
  chain[length][3] = chain[target];
  try { JSON.stringify(chain[0]); } catch (error) { console.log(error.message); }
}
