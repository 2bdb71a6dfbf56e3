// A wrapper around a closure hides none of `this`, `arguments`, `super`, `new.target`, `yield` or `await`.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
const call = (list) => list.map((f) => f()).join();
class Base { tag() { return "base"; } }
class Child extends Base {
  #secret = "s";
  static made = [];
  static { for (let n = 0; n < 2; n++) this.made.push(() => this.name + n); }
  constructor() {
    const reads = [];
    for (let n = 0; n < 2; n++) reads.push(() => [n, new.target.name, arguments[n], super.tag(), this.#secret].join("-"));
    for (let n = 0; n < 1; n++) (() => super(n))();
    console.log(call(reads));
  }
}
new Child("a", "b");
console.log(call(Child.made));
show(function () {
  const made = [];
  for (let n = 0; n < 2; n++) made.push({ __proto__: { n: "up" }, [arguments.length + n]: 1, get() { return super.n + n; } });
  return made.map((it) => Object.keys(it) + it.get());
});
show(() => {
  function* maker() { for (let n = 0; n < 2; n++) made.push(class { static [yield n]() { return n; } }); }
  const made = [], steps = maker();
  steps.next(), steps.next("a"), steps.next("b");
  return [made[0].a(), made[1].b()];
});
show(() => {
  const made = [];
  for (let n = 0; n < 2; n++) {
    let strict = function () { "use strict"; return typeof this + n; };
    made.push(() => [strict(), strict?.(), strict``, (strict)()].join("/"), () => (strict = null));
  }
  return made[2]();
});
show(() => {
  const sites = [], tag = (site) => site;
  for (let n = 0; n < 2; n++) sites.push((() => (n, tag`same`))());
  return sites[0] === sites[1];
});
(async () => {
  const made = [];
  for await (let n of [1, 2]) made.push({ got: await n, read() { return n++; } }, async () => await n);
  console.log(made[0].read(), made[2].read(), await made[1](), await made[3]());
})();
