// Each fast path is warmed up, and then the fact that it relies on is changed.
const warm = (f) => { for (let i = 0; i < 300; i++) f(); return f(); };
const attempt = (f) => { try { return f(); } catch (error) { return error.name; } };

{
  const bytes = new Uint8Array(4), length = () => bytes.length;
  console.log(warm(length));
  Object.defineProperty(Uint8Array.prototype, "length", { get: () => "inherited", configurable: true });
  console.log(length());
  delete Uint8Array.prototype.length;
  console.log(warm(length), (bytes.buffer.transfer(), length()));
  Object.defineProperty(bytes, "length", { value: "own" });
  console.log(length());
}
{
  const shapes = Array.from({ length: 20 }, (_, i) => ({ ["k" + i]: i, x: i }));
  const sum = () => shapes.reduce((total, it) => total + it.x, 0), bump = () => shapes.forEach((it) => it.x++);
  warm(sum), warm(bump);
  Object.freeze(shapes[3]);
  Object.defineProperty(shapes[4], "x", { get: () => 0.5, set() {} });
  delete shapes[5].x;
  Object.prototype.x = 1000;
  console.log(sum(), (bump(), sum()), Object.prototype.x);
  delete Object.prototype.x;
}
{
  const digits = () => (255).toString(16) + "a".concat(1) + (1.5).missing;
  console.log(warm(digits));
  const original = Number.prototype.toString;
  Number.prototype.toString = () => "changed";
  Object.defineProperty(Object.prototype, "missing", { get() { "use strict"; return typeof this; }, configurable: true });
  console.log(digits());
  Number.prototype.toString = original;
  delete Object.prototype.missing;
}
{
  class Base { constructor(object) { return object; } }
  class Stamp extends Base {
    #count = 0;
    #method() {}
    static bump(object) { return ++object.#count; }
    static overwrite(object) { object.#method = 1; }
  }
  const stamped = warm(() => new Stamp({}));
  console.log(warm(() => Stamp.bump(stamped)), attempt(() => new Stamp(stamped)));
  console.log(warm(() => attempt(() => Stamp.bump(Object.create(stamped)))), warm(() => attempt(() => Stamp.overwrite(stamped))));
}
{
  function Parent() { this.kind = new.target.name; }
  class Child extends Parent {}
  class Explicit extends Parent { constructor() { super(); } }
  const kinds = () => new Child().kind + new Explicit().kind, test = () => new Child() instanceof Parent;
  console.log(warm(kinds), warm(test));
  Parent.prototype = {};
  console.log(test());
  Object.defineProperty(Function.prototype, "unrelated", { value: 1, configurable: true });
  Object.defineProperty(Parent, Symbol.hasInstance, { value: () => "yes" });
  console.log(test());
  const arrow = () => {};
  warm(arrow);
  Object.setPrototypeOf(Explicit, arrow);
  console.log(attempt(kinds), attempt(() => new arrow()));
}
{
  const pair = () => { const [first] = [1, 2]; return first; };
  warm(pair);
  const iterators = Object.getPrototypeOf([].values());
  iterators.return = () => (console.log("closed"), {});
  pair();
  delete iterators.return;
}
{
  const sparse = { 1000000: 1 };
  warm(() => sparse[5000]++);
  Object.defineProperty(Object.prototype, 7000, { set: () => console.log("setter"), configurable: true });
  sparse[7000] = 1;
  delete Object.prototype[7000];
  Object.freeze(sparse);
  sparse[1000000] = sparse[9000] = 2;
  console.log(sparse);
}
console.log([-7, 7, -0, -14, 2 ** 53, -(2 ** 63), 5.5].map((it) => it % 7), 7 % -7, -7 % 0);

// Machine arithmetic agrees with arbitrary precision, which the same values use when scaled past two words.
const edges = [0n, 1n, 3n, 2n ** 31n, 2n ** 63n, 2n ** 64n, 2n ** 127n, 2n ** 128n].flatMap((it) => [it - 1n, it, -it, 1n - it]);
const huge = 2n ** 200n;
console.log(edges.every((a) => edges.every((b) =>
  (a + b) * huge === a * huge + b * huge &&
  (a - b) * huge === a * huge - b * huge &&
  a * b * huge === a * huge * b &&
  (a & b) * huge === ((a * huge) & (b * huge)) &&
  (a | b) * huge === ((a * huge) | (b * huge)) &&
  (a ^ b) * huge === ((a * huge) ^ (b * huge)) &&
  (b === 0n || (a / b === (a * huge) / (b * huge) && (a % b) * huge === (a * huge) % (b * huge))),
) && [0n, 1n, 63n, 64n, 127n, 128n].every((by) => a << by === (a * huge) >> (200n - by) && a >> by === (a * huge) >> (200n + by))));

// The same source text resolves differently in another scope, and creates new objects on each evaluation.
{
  var scopeName = "global";
  const local = (scopeName) => eval("scopeName"), strict = () => { "use strict"; return eval("var made = 1; this"); };
  const sloppy = () => (eval("var made = 1; this"), typeof made), tag = (strings) => strings;
  console.log(warm(() => local("local")), (0, eval)("scopeName"), warm(strict) === undefined, warm(sloppy), typeof made);
  console.log(eval("tag`a`") === eval("tag`a`"), Function("return typeof anonymous")(), Function("return eval('typeof anonymous')")());
}
