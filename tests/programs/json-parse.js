// Objects that share some keys, repeat one, have indices, or have too many for a shared shape.
const many = Array.from({ length: 70 }, (_, i) => `"k${i % 68}":[${i}]`).join();
const text = `[{"a":1,"b":2},{"a":3,"c":4},{"a":5,"\\u0062":6,"a":7},{"b":1,"2":{"x":[]},"1":{},"__proto__":null},{${many}}]`;
for (const source of [text, ("\u0100" + text).slice(1)]) console.log(JSON.stringify(JSON.parse(source)));
console.log(JSON.parse(`[${"{},".repeat(4200)}"last"]`).slice(-2).map(String).join());

console.log(JSON.parse("[0,-0,0.1,-12.345,123456789012345,9007199254740993,0.30000000000000004,1e400,1E-2,0.000000000000001]").map((x) => 1 / x).join());
console.log(escape(JSON.parse('["\\"\\\\\\/\\b\\f\\n\\r\\t", "long enough \\u00e9\\uD83D\\ude00 é\u0100", "\\ud800", "\\u0041"]').join("|")));

JSON.parse('{"a":1,"b":[1.50, "\\u0041", {"c":null}],"a":1.0}', (key, value, { source }) => (console.log(key, source), value));

for (const bad of [
  "", "{", '{"a"', '{"a":1', '{"a":1,}', "{a:1}", "[1 2]", "[1,]", "01", "-", "1.", "1e", "tru", "trux", '"a', '"\n"', '"\\x"', '"\\u12g4"',
  "1 2", undefined, {}, "<!DOCTYPE html><html><body>", '{\r\n  "a": 1\n  "b": 2}', '{"alpha": 1, "beta": oops, "gamma": 3}',
]) {
  try { JSON.parse(bad); } catch (error) { console.log(String(error)); }
}
