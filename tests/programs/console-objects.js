// How the console names each kind of object.
const { assign, create, defineProperty } = Object;
const orphan = (object) => Object.setPrototypeOf(object, null);
const deep = (c) => ({ a: { b: { c } } });
const show = (...values) => values.forEach((value) => console.log(value));
class Point {}
class Tagged { get [Symbol.toStringTag]() { return "tag"; } }

show(new Tagged(), create({ [Symbol.toStringTag]: "x" }), { [Symbol.toStringTag]: "own" }, Point.prototype, Math);
show(new (class Bag extends Array {})(2), new (class Index extends Map {})([[1, 2]]), new (class Day extends Date {})(0));
show(orphan([1]), orphan(new Set([1])), orphan(function f() {}), orphan(/a/), create(create(null)));
show(assign(new String("ab"), { x: 1 }), Object(1n), Object(Symbol("s")), new Date(NaN), assign(/a/g, { x: 1 }));
show(Point.bind(), async function* g() {}, class extends Point {}, (function* () {})(), [].values());
show(new Map([[1, 2]]).entries(), new Map([[1, 2]]).keys(), new Set().values(), new WeakSet());
show(new Float32Array([-0, 0.5]), new BigInt64Array(0), new DataView(new ArrayBuffer(4), 1));
const { proxy, revoke } = Proxy.revocable([1], {});
show(proxy, (revoke(), [proxy]));
const rejected = Promise.reject(1);
rejected.catch(() => {});
show(rejected, deep([]), deep([1]), deep(/a/), deep(new Point()), deep(orphan({ x: 1 })), deep(new WeakMap()));

const custom = Symbol.for("nodejs.util.inspect.custom");
class Money { [custom](depth, options, inspect) { return `${depth}\n${inspect({ a: {} }, { ...options, depth: -1 })}`; } }
show([new Money(), { [custom]: () => ({ other: true }) }], Money.prototype);

Error.stackTraceLimit = 0;
class Plain extends Error {}
class HttpError extends Error { constructor(message) { super(message); this.name = "HttpError"; this.status = 404; } }
show(new Plain("a"), new HttpError("b"), new HttpError("c").stack, new AggregateError([new RangeError("d")], "e"));
const frames = [..."abcde"].map((name) => `\n    at ${name}`).join("");
const cause = assign(new Error("inner"), { stack: "Error: inner" + frames });
show({ error: assign(new Error("outer", { cause }), { stack: "Error: outer\n    at z" + frames }) });
console.log("%o %s %s %j", function f() {}, { toString: () => "mine" }, new Point(), ((o) => (o.o = o))({}));
console.log("%d %i %f %x", "0x10", -0.5, Symbol(), defineProperty([], 0, { set(_) {} }));
