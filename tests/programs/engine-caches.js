// A warm inline cache is invalidated by every change to the objects and prototypes that it depends on.
const warm = (read) => [read(), read(), read()].pop();

function Base() {}
Base.prototype.name = "base";
const middle = Object.create(Base.prototype);
const leaf = Object.create(middle);
const name = () => leaf.name;
const changes = [
  () => (Base.prototype.name = "changed"),
  () => (middle.name = "shadowed"),
  () => Object.defineProperty(middle, "name", { get: () => "getter", configurable: true }),
  () => delete middle.name,
  () => Object.setPrototypeOf(middle, { name: "elsewhere" }),
  () => Object.setPrototypeOf(middle, null),
  () => Object.setPrototypeOf(middle, new Proxy({}, { get: (_, key) => `trapped ${key}` })),
  () => Object.defineProperty(leaf, "name", { value: "own" }),
];
for (const change of changes) {
  warm(name);
  change();
  console.log(name());
}

function Point(x) {
  this.x = x;
}
warm(() => new Point(1));
Object.defineProperty(Point.prototype, "x", { set: (x) => console.log("setter", x), configurable: true });
console.log(Object.keys(new Point(2)).length);
Object.defineProperty(Point.prototype, "x", { value: 0, writable: false });
console.log(new Point(3).x);
Point.prototype = { replaced: true };
console.log(new Point(4).replaced, new Point(5).x);

const add = (object) => ((object.added = 1), object.added);
warm(() => add({}));
console.log(add(Object.preventExtensions({})), add(Object.freeze({ added: 0 })));

const dictionary = {};
for (let i = 0; i < 200; i++) dictionary["key" + i] = i;
const last = () => dictionary.key199;
warm(last);
for (let i = 0; i < 199; i++) delete dictionary["key" + i];
console.log(last());
delete dictionary.key199;
console.log(last());

globalThis.shared = 1;
const readGlobal = () => (typeof shared === "undefined" ? "gone" : shared);
warm(readGlobal);
Object.defineProperty(globalThis, "shared", { get: () => 2, configurable: true });
console.log(readGlobal());
delete globalThis.shared;
console.log(readGlobal());

const fill = (array) => ((array[0] = "stored"), array.length);
warm(() => fill([]));
Object.defineProperty(Array.prototype, "0", { set() {}, configurable: true });
const length = fill([]);
delete Array.prototype[0];
console.log(length, fill([]));

const upper = () => "text".toUpperCase();
warm(upper);
String.prototype.toUpperCase = () => "patched";
console.log(upper());
