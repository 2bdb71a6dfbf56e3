// Getters that the console runs, and getters that throw.
Error.stackTraceLimit = 0;
const fail = () => { throw new Error("getter failed"); };
const withGetter = (object, key, get, enumerable = false) => Object.defineProperty(object, key, { get, enumerable });

class ValidationError extends Error {
  #field;
  constructor(field) { super(); this.#field = field; }
  get name() { return "Validation" + "Error"; }
  get message() { return `${this.#field} is required`; }
}
console.log(new ValidationError("title"), [new ValidationError("body")]);
console.log(new ValidationError("stack").stack, structuredClone(new ValidationError("clone")).stack);
const reassigned = new ValidationError("reassigned");
reassigned.stack = "replaced";
console.log(reassigned.stack, reassigned);
class Reentrant extends Error { get message() { return this.stack + "!"; } }
console.log(new Reentrant().stack);
function Legacy() { Error.captureStackTrace(this); }
Legacy.prototype = withGetter(Object.create(Error.prototype), "message", () => "legacy " + 1);
console.log(new Legacy().stack);

for (const key of ["name", "message", "stack", "cause", "errors"]) {
  for (const getter of [() => key + " text", () => [1], () => undefined, fail]) {
    console.log(key, withGetter(new Error("base"), key, getter), withGetter(new Error("base"), key, getter, true));
  }
}
console.log(new SuppressedError(new Error("outer"), new Error("inner"), "both"));

class Tagged { get [Symbol.toStringTag]() { return "tag" + this.id; } id = 1; }
class Throwing { get [Symbol.toStringTag]() { fail(); } }
class Named { static get name() { return "Com" + "puted"; } }
class Child extends Named {}
class Custom { get [Symbol.for("nodejs.util.inspect.custom")]() { return () => "custom"; } }
console.log(new Tagged(), new Throwing(), new Named(), Named, Child, new Custom());
console.log(withGetter(function () {}, "name", () => "f" + 1), withGetter(function () {}, "name", () => 5));

console.table([{ get a() { return 1 + 1; }, set b(_) {} }, new Proxy({ a: 1 }, { get: () => "trapped" })]);
console.table({ get row() { return { a: new Uint8Array(4) }; }, get primitive() { return 3; } });
try { console.table([{ get a() { fail(); } }]); } catch (error) { console.log(error.message); }
