const SCALE = 10;
// Observed state, as reactive frameworks keep it.
const proxies = new WeakMap();
let reads = 0, writes = 0;
const handler = {
  get(target, key, receiver) {
    reads++;
    const value = Reflect.get(target, key, receiver);
    return typeof value === "object" ? observe(value) : value;
  },
  set(target, key, value, receiver) {
    writes++;
    return Reflect.set(target, key, value, receiver);
  },
  has: (target, key) => Reflect.has(target, key),
  ownKeys: (target) => Reflect.ownKeys(target),
};
function observe(object) {
  if (!proxies.has(object)) proxies.set(object, new Proxy(object, handler));
  return proxies.get(object);
}
const state = observe({ count: 0, user: { name: "Ada", visits: 0 } });
const add = new Proxy((a, b) => a + b, { apply: (target, self, list) => Reflect.apply(target, self, list) });
let checksum = 0;
for (let i = 0; i < SCALE * 40000; i++) {
  state.count = add(state.count, 1);
  if ("user" in state) state.user.visits++;
  if (i % 16 === 0) checksum += Object.keys(state.user).length;
}

// The keys of a large target that can't grow, all of which the invariants check.
const wide = Object.fromEntries(Array.from({ length: SCALE * 500 }, (_, i) => ["key" + i, i]));
checksum += Object.keys(observe(Object.freeze(wide))).length;
console.log(checksum, reads, writes);
