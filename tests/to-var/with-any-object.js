// The checks inside a `with` look up no generated names on its object.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
const asked = new Set();
const greedy = new Proxy({}, { has: (_, name) => asked.add(name), get: () => undefined });
show(() => { with (greedy) { const fixed = 1; fixed = 2; } });
show(() => { with (greedy) { (() => early)(); let early; } });
show(() => { with (greedy) return (function () { { const fixed = 1; fixed++; } })(); });
show(() => { with (greedy) for (let [a, b = () => a] of [[1]]) return b(); });
show(() => { with (greedy) return (function () { try { throw 0; } catch (f) { { function f() {} } } return typeof f; })(); });
console.log([...asked].length);
