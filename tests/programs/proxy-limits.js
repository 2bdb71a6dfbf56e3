const outcome = (attempt) => {
  try { return attempt(); } catch (error) { return error.name; }
};

// Infinite recursion through proxies throws a catchable error.
const loop = {};
Object.setPrototypeOf(loop, new Proxy(loop, {}));
console.log(outcome(() => loop.missing), outcome(() => "missing" in loop), outcome(() => (loop.missing = 1)));
console.log(outcome(() => loop instanceof Array));

// A trap that revokes its proxy still has its result checked against the target.
function revoking(result) {
  const { proxy, revoke } = Proxy.revocable(Object.freeze({ a: "a".repeat(40) }), {
    get() {
      revoke();
      for (let i = 0; i < 20; i++) new Array(40000).fill(i);
      return result;
    },
  });
  return proxy;
}
console.log(outcome(() => revoking("a".repeat(40)).a.length), outcome(() => revoking("b").a));

// A trap that is added or removed later takes effect, also with a warm inline cache.
const handler = Object.create({}), heir = Object.create(new Proxy({ a: "plain" }, handler));
const read = () => heir.a, seen = [read(), read()];
Object.getPrototypeOf(handler).get = () => "inherited";
seen.push(read());
handler.get = () => "own";
seen.push(read());
delete handler.get;
seen.push(read());
console.log(seen.join());

// Keys that only the trap's result holds, indices among them.
const listed = new Proxy({}, {
  ownKeys: () => new Proxy({ length: 300 }, { get: (list, key) => list[key] ?? (key % 2 ? `k${key}` : `${4294967294 - key}`) }),
});
console.log(Reflect.ownKeys(listed).slice(-3).join());

// Private names belong to the proxy itself.
class Stamp extends class { constructor(object) { return object; } } {
  #mark = "stamped";
  static read = (object) => (#mark in object ? object.#mark : "unstamped");
}
const target = {}, stamped = new Stamp(new Proxy(target, new Proxy({}, { get() { throw new Error("trapped"); } })));
console.log(Stamp.read(stamped), Stamp.read(target));
