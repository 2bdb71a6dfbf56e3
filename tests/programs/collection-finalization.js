// What is reachable only weakly is collected, and reported once.
const table = new WeakMap(), kept = {}, reported = [];
const registry = new FinalizationRegistry((held) => reported.push(held));
const references = (function () {
  const key = {}, value = { key }, symbol = Symbol();
  table.set(key, value).set(kept, {});
  const targets = { key, value, symbol, survivor: table.get(kept) };
  return Object.entries(targets).map(([name, target]) => (registry.register(target, name), new WeakRef(target)));
})();

(function waitForCollection(rounds) {
  if (reported.length < 3 && rounds > 0) {
    for (let i = 0; i < 40; i++) new Array(40000).fill(i);
    return setTimeout(waitForCollection, 0, rounds - 1);
  }
  console.log(reported.sort().join(), references.map((it) => typeof it.deref()).join());
})(200);
