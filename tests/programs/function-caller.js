// `caller` and `arguments` of sloppy functions.
function getCaller() { return getCaller.caller; }
function report(label, run) {
  try {
    const result = run();
    console.log(label, typeof result === "function" ? result.name : result);
  } catch (error) {
    console.log(label, error.name);
  }
}
console.log(getCaller.caller, getCaller.arguments, Object.getOwnPropertyNames(getCaller));
report("direct", function outer() { return getCaller(); });
report("strict", function outer() { "use strict"; return getCaller(); });
report("method", { method() { return getCaller(); } }.method);
report("class field", () => new (class { field = getCaller(); })().field);
report("generator", () => (function* generate() { yield getCaller(); })().next().value);
report("eval", function outer() { return eval("eval('getCaller()')"); });
report("built-in", function outer() { return [1].map(getCaller)[0]; });
report("forwarded", function outer() {
  return [getCaller.call(), getCaller.apply(), getCaller.bind()(), Reflect.apply(getCaller, null, []), new getCaller()]
    .map((caller) => caller === outer);
});
report("conversion", function outer() {
  let found;
  +{ valueOf: function convert() { found = convert.caller; return 0; } };
  return found;
});
report("recursion", function outer() { return (function recurse(depth) { return depth ? recurse(depth - 1) : recurse.caller; })(2); });
report("computed key", function outer() { return (function inner(key) { return Reflect.get(inner, key); })("caller"); });
report("assignment", () => { "use strict"; getCaller.caller = getCaller.arguments = 1; return getCaller.caller; });
for (const other of [() => {}, class {}, function* () {}, async function () {}, getCaller.bind(), Math.abs, Object.create(getCaller)]) {
  report("restricted", () => other.caller);
  report("restricted", () => other.arguments);
}

function getCallerArguments() { return [...getCallerArguments.caller.arguments]; }
function reassign(first, second) { first = "new"; return getCallerArguments(); }
console.log(reassign(), reassign(1), reassign(1, undefined), reassign(1, 2, 3, 4), reassign.apply(null, [1, 2, 3]));
console.log((function (first, ...rest) { return getCallerArguments(); })(1, 2, 3));
console.log((function (first) { return [arguments.length, getCallerArguments()]; })(1, 2, 3));
console.log((function copy() { return [copy.arguments === copy.arguments, copy.arguments.callee === copy]; })());

// Each source text is compiled separately, so only its own reads decide which functions retain their arguments.
console.log(Function("function named(a) { return [...named.arguments]; } return named(1, 2, 3);")());
console.log(Function("var o = {}; o.method = function () { return [...o.method['arguments']]; }; return o.method(1, 2);")());
const read = (target) => [...target.arguments];
console.log(Function("read", "function F(a, b) { return read(F); } return [F(), F(1), new F(1, 2), F.call(0, 1), F(...[1])];")(read));
