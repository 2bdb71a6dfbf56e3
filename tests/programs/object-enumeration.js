// Objects that share a shape use the enumeration cache; a proxy around them takes the general path.
const show = (key) => String(key);
function survey(make) {
  const views = [
    (o) => Object.keys(o).join(),
    (o) => Object.values(o).join(),
    (o) => Object.entries(o).join(";"),
    (o) => Reflect.ownKeys(Object.assign({}, o)).map(show).join(),
    (o) => Reflect.ownKeys({ ...o }).map(show).join(),
  ];
  const [direct, cached, general] = [make, make, () => new Proxy(make(), {})].map((it) =>
    views.map((view) => view(it())).join(" | "),
  );
  console.log(direct, direct === cached && direct === general);
}
const symbol = Symbol("s");
survey(() => ({}));
survey(() => ({ b: 1, [symbol]: 2, a: 3 }));
survey(() => ({ b: 1, 2: 2, a: 3, 1: 4 }));
survey(() => Object.defineProperty({ a: 1 }, "hidden", { value: 2 }));
survey(() => new (class { #secret = 1; open = 2; })());
survey(() => Object.assign(new Map(), { a: 1 }));
survey(() => Object.assign(new Error("m"), { code: 7 }));
survey(() => Object.assign(() => {}, { a: 1 }));

// Getters that change the object while it is being read.
survey(() => ({ get a() { delete this.b; return 1; }, b: 2, c: 3 }));
survey(() => ({ get a() { this.b = 9; this.added = 0; return 1; }, b: 2 }));
survey(() => ({ get a() { Object.defineProperty(this, "b", { enumerable: false }); return 1; }, b: 2 }));
survey(() => {
  const o = { get a() { Object.defineProperty(this, "b", { enumerable: true }); return 1; } };
  return Object.defineProperty(o, "b", { value: 2, configurable: true });
});

// Each result is a new array, not shared with the cache.
Object.keys({ x: 1, y: 2 }).reverse();
console.log(Object.keys({ x: 1, y: 2 }).join());

// A descriptor's absent fields are cached too, until a prototype gains them.
const isEnumerable = () => Object.defineProperty({}, "p", { value: 1 }).propertyIsEnumerable("p");
const before = isEnumerable();
Object.prototype.enumerable = true;
const during = isEnumerable();
delete Object.prototype.enumerable;
console.log(before, during, isEnumerable());

const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
console.log([undefined, null, 1, "", true, 1n, symbol, [], {}, tagOf, /x/, new Date(0), new Error()].map(tagOf).join());
Object.defineProperty(Number.prototype, Symbol.toStringTag, { get() { return `Number ${this}`; } });
console.log(tagOf(1));

for (const fail of [
  () => Object.keys(null),
  () => Object.create(1),
  () => Object.defineProperty(1, "a", {}),
  () => Object.defineProperty(Object.freeze({ a: 1 }), "a", { value: 2 }),
  () => Object.setPrototypeOf(Object.preventExtensions({}), null),
  () => { const o = {}; o.__proto__ = Object.create(o); },
  () => Object.fromEntries([1]),
  () => Reflect.ownKeys(1),
  () => new Symbol(),
]) {
  try { fail(); } catch (error) { console.log(`${error}`); }
}
