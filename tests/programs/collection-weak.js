// What is reachable only through weak tables survives collections.
function makeGarbage() {
  for (let i = 0; i < 40; i++) new Array(40000).fill(i);
}

// Each key is reachable only as the value of the one before, and the links alternate between two maps.
const maps = [new WeakMap(), new WeakMap()], first = {};
(function () {
  for (let i = 0, key = first; i < 2000; i++) {
    const next = i % 3 ? { i } : Symbol(i);
    maps[i % 2].set(key, next);
    key = next;
  }
})();
makeGarbage();
let links = 0;
for (let key = first; (key = maps[links % 2].get(key)); ) links++;
console.log(links);

// A target lives until the current job ends.
const reference = new WeakRef({ name: "kept" });
makeGarbage();
console.log(reference.deref().name);

// A registered symbol keeps its identity while anything has it, even only as a key.
const holder = { [Symbol.for("held " + links)]: "found" };
Symbol.for("dropped " + links);
makeGarbage();
console.log(holder[Symbol.for("held " + links)], Symbol.keyFor(Symbol.for("dropped " + links)));

// A registration can be withdrawn after its target has died.
const registry = new FinalizationRegistry((held) => console.log("unexpected", held)), token = {};
(() => registry.register({}, "withdrawn", token))();
makeGarbage();
console.log(registry.unregister(token), registry.unregister(token));
