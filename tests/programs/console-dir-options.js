// Each option of console.dir, on values of every kind.
Error.stackTraceLimit = 0;
const cycle = { z: 1, a: { y: [1, , 3], b: null } };
cycle.self = cycle;
const values = [
  cycle,
  { long: "x".repeat(70) + "\n" + "y".repeat(20), nested: { b: 1234567.12345, a: [-123456n, -123, 1e21, NaN] } },
  Object.assign([30, 200, 1000, 4, 5, 6, 7, 8], { z: undefined, a: true }),
  Array.from({ length: 40 }, (_, index) => index),
  new Map([["b", new Set([2, 1])], ["a", Symbol("s")]]),
  { "a-b": new Date(0), [Symbol("k")]: /a/g, f() {}, boxed: [new Number(1), new String("s")] },
  Object.assign(function named() {}, { b: 1, a: 2 }),
  [Promise.resolve(1), new Promise(() => {}), new WeakSet(), new DataView(new ArrayBuffer(2)), new Proxy({ a: 1 }, {})],
  { get a() { return 1; }, get b() { return { c: 1 }; }, set b(_) {}, set c(_) {}, get d() { throw new Error("d"); } },
];
for (const options of [
  { sorted: true },
  { sorted: (a, b) => (a < b ? 1 : -1) },
  { compact: false },
  { compact: true },
  { compact: true, breakLength: 20 },
  { compact: 1 },
  { compact: 5, depth: 5 },
  { colors: true },
]) {
  for (const value of values) console.dir(value, options);
}
for (const getters of [true, "get", "set"]) console.dir(values.at(-1), { getters });
console.dir(values[1].nested, { numericSeparator: true });
console.dir(new Proxy([1], {}), { showProxy: true });
console.dir(new Proxy({}, {}), { showHidden: true });
console.dir(/^(?<y>\d{2,4}?)(?:a|\k<y>)(?<!\x41)[a-z\p{L}-].\u{41}\1$/u, { colors: true });
const custom = { [Symbol.for("nodejs.util.inspect.custom")]: (_, it) => it.stylize(`${it.sorted} ${it.compact}`, "special") };
console.dir(custom, { customInspect: true, colors: true, sorted: true });
const keys = [{ b: 1 }, { a: 1 }];
console.log("%o %o", new WeakMap(keys.map((key) => [key, 1])), new WeakSet(keys));
