// All parts of a class are strict code, including those that run in a sloppy function's frame.
const frozen = Object.freeze({ key: 1, 0: 1 });
const getterOnly = { get key() { return 1; } };
const expressions = [
  "frozen.key = 2", "frozen.added = 2", "frozen[0] = 2", "frozen['k' + 'ey'] += 2", "frozen.key++",
  "frozen.key &&= 2", "[frozen.key] = [2]", "({ key: frozen.key } = { key: 2 })", "[...frozen.key] = []",
  "getterOnly.key = 2", "'text'.key = 2", "Object.freeze([1]).length = 0", "new Proxy({}, { set: () => false }).key = 2",
  "delete frozen.key", "delete frozen?.[0]", "undeclared = 2", "[undeclared] = [2]", "NaN = 2",
  "named = 2", "eval('frozen.key = 2')", "(() => { frozen.key = 2; })()", "(function () { undeclared = 2; })()",
];
function getOutcome(run) {
  try {
    run();
    return "ok";
  } catch (error) {
    return error.name;
  } finally {
    delete globalThis.undeclared;
  }
}
const templates = [
  (code) => `(class { [(${code}, "key")]() {} })`,
  (code) => `(class { static [(${code}, "key")] = 1 })`,
  (code) => `(class extends (${code}, Object) {})`,
  (code) => `(class { [(class {}, ${code}, "key")]() {} })`,
  (code) => `with ({}) (class { [(${code}, "key")]() {} })`,
  // The code before and after a class stays sloppy.
  (code) => `(${code}); (class { ["key"]() {} }); (${code})`,
];
for (const code of expressions) {
  const outcomes = templates.map((template) => getOutcome(eval(`(function named() { ${template(code)} })`)));
  console.log(code, "->", outcomes.join(" "));
}

// A warm inline cache.
function defineClass(target) {
  target.key = 1;
  return class { [(target.key = "method")]() {} };
}
for (let index = 0; index < 50; index++) defineClass({ key: 0 });
console.log("warm", getOutcome(() => defineClass(frozen)));

// Assignment through `with` and `super`, and after a generator resumes.
console.log("with", getOutcome(() => { with (frozen) (class { [(key = 2)]() {} }); }));
const home = Object.freeze({ run() { super.key = 1; (class { [(super.key = 2)]() {} }); } });
console.log("super", getOutcome(() => home.run()));
const generator = (function* () { (class { [(frozen.key = yield)]() {} }); })();
generator.next();
console.log("yield", getOutcome(() => generator.next(2)));
console.log("after catch", getOutcome(() => { try { defineClass(null); } catch { frozen.key = 2; } }));
