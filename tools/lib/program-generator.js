// Makes up programs that lean on scoping. The same seed gives the same program, and all of them end.

/** Each pool has names that the transpiler would like for its temporaries. */
const LEXICALS = ["i", "j", "k", "temp_i", "should_break", "saved_completion"];
const VARS = ["v", "w", "temp_j", "is_first_iteration", "completion_value"];
const FUNCTIONS = ["f", "g", "h"];
const LABELS = ["a", "b", "outer_loop", "outer_loop_2"];

/**
 * Goes before a program. `step` limits iterations and calls; `finish` calls the closures that `keep`
 * was given, after their loops have ended, and `probe` calls the latest at once.
 */
export const PRELUDE = `
var fuel = 150, kept = [], shared = { v: "shared v", i: 1 };
function step() { return fuel-- > 0; }
function show(x) { return typeof x === "function" ? "function " + x.name : typeof x === "object" ? "object" : String(x); }
function log(x) { console.log(show(x)); return x; }
function keep(closure) { kept.push(closure); return kept.length; }
function attempt(closure) { try { log(closure); log(closure()); } catch (error) { log(error.name); } }
function probe() { if (step()) kept.slice(-2).forEach(attempt); }
function finish() { kept.slice().forEach(attempt); }
Function.prototype.toString = function () { return "text"; };
${JSON.stringify([...LEXICALS, ...VARS])}.forEach(function (name, n) { globalThis[name] = 100 * n; });
${JSON.stringify(FUNCTIONS)}.forEach(function (name) { globalThis[name] = function () { return name; }; });
`;

/**
 * What is allowed at a position in the program.
 * @typedef {object} Scope
 * @property {number} depth how many more levels may nest
 * @property {Set<string>} declared the names that the current block has taken
 * @property {string[]} functions declared in enclosing blocks; V8 hoists a repeated one wrongly
 * @property {string[]} labels
 * @property {string[]} jumps the `break`, `continue` and `return` statements that have a target
 * @property {boolean} isStrict
 * @property {boolean} canYield
 */

/**
 * @param {number} seed
 * @returns {{ program: string, outermost: string[] }} its text, and the names of its outermost `let`s and `const`s
 */
export function generateProgram(seed) {
  const scope = { depth: 4, declared: new Set(), functions: [], labels: [], jumps: [], isStrict: false, canYield: false };
  const program = new Generator(seed).generateStatements(scope, 5);
  return { program, outermost: LEXICALS.filter((name) => scope.declared.has(name)) };
}

class Generator {
  /** @param {number} seed */
  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b9) | 1;
    // `eval` and `with` change how everything around them is lowered, so most programs go without.
    this.hasEval = seed % 4 === 0;
    this.hasWith = seed % 8 < 2;
    this.isModern = seed % 3 > 0;
  }

  /**
   * A whole number below `limit`, by xorshift.
   * @param {number} limit
   */
  pickBelow(limit) {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 8) % limit;
  }

  /**
   * @template T
   * @param {T[]} items
   */
  pick(items) {
    return items[this.pickBelow(items.length)];
  }

  /** @param {(() => string)[]} makers */
  pickAndCall(...makers) {
    return this.pick(makers)();
  }

  pickVariable() {
    return this.pick(this.pickBelow(3) ? LEXICALS : VARS);
  }

  /**
   * @param {Scope} scope
   * @returns {string}
   */
  generateValue(scope) {
    return this.pickAndCall(
      () => String(this.pickBelow(9)),
      () => this.pickVariable(),
      () => `typeof ${this.pick([...VARS, ...FUNCTIONS])}`,
      () => `log(${this.pickVariable()})`,
      () => `${this.pick(VARS)}++`,
      () => `(${this.pick(VARS)} = ${this.generateValue(scope)})`,
      () => `${this.pick(FUNCTIONS)}()`,
      () => (scope.canYield ? `(yield ${this.pickVariable()})` : "null"),
      () => this.generateCapture(this.pickVariable(), scope),
      () => this.generateWrite(this.pick(LEXICALS), scope),
      () => this.generateUse(this.pick(LEXICALS), scope),
      () => this.generateMaybeThenSurely(this.pick(LEXICALS)),
    );
  }

  /**
   * An expression that may skip one use of `name`, and then has another.
   * @param {string} name
   */
  generateMaybeThenSurely(name) {
    const guard = this.pick(["fuel % 2", "shared.nothing"]);
    const first = this.pick([`${guard} && ${name}`, `${guard} ? ${name} : 0`, `shared.nothing?.[${name}]`, `[v = ${name}] = [1]`]);
    return `(${first}, log(${name}))`;
  }

  /**
   * An expression that assigns to `name`, which may be a constant or uninitialised.
   * @param {string} name
   * @param {Scope} scope
   * @returns {string}
   */
  generateWrite(name, scope) {
    const value = () => (this.pickBelow(3) ? this.generateValue(scope) : this.generateClosure(this.pickVariable()));
    return this.pickAndCall(
      () => `(${name} ${this.pick(["=", "=", "||=", "&&="])} ${value()})`,
      () => `(${name} -= log(${this.pickBelow(2)}))`,
      () => `${name}++`,
      () => `([${name} = ${value()}] = [])[0]`,
      () => `({ ${name} = ${value()} } = { ${this.pick(LEXICALS)}: 4 }).x`,
    );
  }

  /**
   * An expression that reads `name` in a way that depends on how it is written.
   * @param {string} name
   * @param {Scope} scope
   */
  generateUse(name, scope) {
    return this.pickAndCall(
      () => `typeof ${name}`,
      () => `Object.keys({ ${name} }).join()`,
      () => `(typeof ${name} === "function" && step() ? log(${this.pick([`${name}()`, `${name}?.()`, `new ${name}`])}) : 0)`,
      () => `log(${name}?.get?.())`,
      () => "probe()",
      () => (scope.isStrict ? "0" : `delete ${name}`),
    );
  }

  /**
   * A function that uses `name`, and that takes its own name from where it is put.
   * @param {string} name
   */
  generateClosure(name) {
    const result = this.pick([name, name, name, `${name}++`, `${name} = 5`, `typeof ${name}`]);
    return this.pickAndCall(
      () => `function () { return ${result}; }`,
      () => `function () { "use strict"; return this === undefined ? ${name} : "receiver"; }`,
      () => (this.isModern ? `() => ${result}` : `function () { return function () { return ${result}; }(); }`),
    );
  }

  /**
   * An expression that keeps a closure over `name`.
   * @param {string} name
   * @param {Scope} scope
   */
  generateCapture(name, scope) {
    const closure = this.pickAndCall(
      () => this.generateClosure(name),
      () => this.generateClosure(name),
      () => `{ get: ${this.generateClosure(name)} }.get`,
      () => `{ ${this.pick(LEXICALS)}, get: ${this.generateClosure(name)} }.get`,
      () => `{ [log("get")]: ${this.generateClosure(name)} }.get`,
      () => `{ a: ${this.pick(["log(typeof this)", this.generateValue(scope)])}, get() { return ${name}; } }.get`,
      () => (this.isModern ? `class { static get() { return ${name}; } }.get` : this.generateClosure(name)),
      () => (this.hasEval ? this.generateEvaluation(name, scope) : this.generateClosure(name)),
    );
    return `keep(${closure})`;
  }

  /**
   * A direct `eval` whose value is a closure over `name`.
   * @param {string} name
   * @param {Scope} scope
   */
  generateEvaluation(name, scope) {
    const sloppy = [`var should" + String("_break") + " = true, temp" + "_k = 9; `, "var k; "];
    const declaration = this.pick(["", "let j = 3; ", "for (let i = 0; i < 2; i++) keep(() => i); ", ...(scope.isStrict ? [] : sloppy)]);
    return `eval("${declaration}() => ${name}")`;
  }

  /**
   * @param {Scope} scope
   * @param {number} most
   */
  generateStatements(scope, most) {
    // Most declarations come first, or few programs would get past a dead zone.
    const declarations = Array.from({ length: this.pickBelow(3) }, () => this.generateDeclaration(scope));
    const make = () => (this.pickBelow(12) ? this.generateStatement(scope) : this.generateDeclaration(scope));
    return [...declarations, ...Array.from({ length: 1 + this.pickBelow(most) }, make)].join("\n");
  }

  /**
   * @param {Scope} scope
   * @param {string[]} [taken] names that the block may not declare
   */
  generateBlock(scope, taken = []) {
    return `{\n${this.pickBelow(8) ? this.generateStatements({ ...scope, declared: new Set(taken) }, 3) : ""}\n}`;
  }

  /** @param {Scope} scope */
  generateBody(scope) {
    return this.pickBelow(4) ? this.generateBlock(scope) : this.generateStatement(scope);
  }

  /**
   * @param {Scope} scope
   * @returns {string}
   */
  generateDeclaration(scope) {
    const isFunction = scope.depth > 0 && this.pickBelow(3) === 0;
    const name = this.pick(isFunction ? FUNCTIONS : LEXICALS);
    if (scope.declared.has(name) || scope.functions.includes(name)) return ";";
    scope.declared.add(name);
    if (isFunction) {
      // The blocks around this one share the list, since a later declaration is hoisted too.
      scope.functions.push(name);
      return `function ${name}(${this.pick(["", "v", "w = function () { return v; }"])}) ${this.generateFunctionBody(scope, false)}`;
    }
    const value = () => (this.pickBelow(3) ? this.pick([...VARS, "1"]) : this.generateValue(scope));
    const keyword = this.pick(["let", "let", "const"]);
    return this.pickAndCall(
      () => `let ${name};`,
      () => `${keyword} ${name} = ${value()};`,
      () => `${keyword} ${name} = ${value()};`,
      () => `${keyword} [${name} = 7] = [${value()}];`,
      () => `${keyword} { ${name} = ${this.generateClosure(this.pickVariable())} } = {};`,
      () => `${keyword} ${name} = ${this.pick([this.generateClosure(this.pickVariable()), this.pick(FUNCTIONS)])};`,
      () => `${keyword} ${name} = { get: ${this.generateClosure(this.pickVariable())} };`,
      () => (this.isModern ? `class ${name} { static get() { return ${this.pickVariable()}; } }` : `let ${name} = 2;`),
    );
  }

  /**
   * @param {Scope} scope
   * @param {boolean} canYield
   * @param {string} [directive]
   */
  generateFunctionBody(scope, canYield, directive = "") {
    const isStrict = scope.isStrict || directive !== "";
    const jumps = [`return ${this.pickVariable()};`];
    const inner = { depth: scope.depth - 1, declared: new Set(), functions: [], labels: [], jumps, isStrict, canYield };
    return `{ ${directive}\nif (!step()) return;\n${this.generateStatements(inner, 3)}\n}`;
  }

  /**
   * @param {Scope} scope
   * @returns {string}
   */
  generateStatement(scope) {
    if (scope.depth <= 0 || this.pickBelow(5) < 2) return this.generateSimpleStatement(scope);
    const inner = { ...scope, depth: scope.depth - 1 };
    return this.pickAndCall(
      () => this.generateLabelled(inner, true, (it) => this.generateCountingLoop(it)),
      () => this.generateLabelled(inner, true, (it) => this.generateCountingLoop(it)),
      () => this.generateLabelled(inner, true, (it) => this.generateCountingLoop(it)),
      () => this.generateLabelled(inner, true, (it) => this.generateOtherLoop(it)),
      () => this.generateLabelled(inner, false, (it) => this.generateBlock(it)),
      () => `if (${this.generateValue(scope)}) ${this.generateBody(inner)}${this.pickBelow(2) ? ` else ${this.generateBody(inner)}` : ""}`,
      () => this.generateSwitchStatement(inner),
      () => this.generateTryStatement(inner),
      () => this.generateTryStatement(inner),
      () => (scope.isStrict || !this.hasWith ? ";" : `with (${this.pick(["shared", "{ w: 5, j: 1 }", "{}"])}) ${this.generateBody(inner)}`),
      () => `log((function () ${this.generateFunctionBody(scope, false, this.pick(["", '"use strict";']))})());`,
      () => `for (const k of (function* () ${this.generateFunctionBody(scope, true)})()) log(k);`,
    );
  }

  /** @param {Scope} scope */
  generateSimpleStatement(scope) {
    const jump = () => (scope.jumps.length > 0 ? this.pick(scope.jumps) : ";");
    return this.pickAndCall(
      () => `log(${this.generateValue(scope)});`,
      () => `${this.generateValue(scope)};`,
      () => `${this.generateCapture(this.pick(LEXICALS), scope)};`,
      () => `${this.generateCapture("i", scope)};`,
      () => `var ${this.pick(VARS)};`,
      () => `var ${this.pick(VARS)} = ${this.generateValue(scope)}, ${this.pick(VARS)} = ${this.pick([this.generateClosure(this.pickVariable()), "2"])};`,
      () => `var { ${this.pick(VARS)} = 3, rest: [${this.pick(VARS)}] } = { rest: [${this.generateValue(scope)}] };`,
      () => this.pick(["(function () {});", '"text";', "if (!step()) throw Error();", ...(this.isModern ? ["(class {});", "() => 0;"] : [])]),
      () => `try { log(${this.generateValue(scope)}); } catch (error) { log(error.name); }`,
      () => `keep(${this.pick(FUNCTIONS)});`,
      () => `if (${this.pickVariable()} % 2) ${jump()}`,
      jump,
    );
  }

  /**
   * @param {Scope} scope
   * @param {boolean} isLoop
   * @param {(scope: Scope) => string} make
   */
  generateLabelled(scope, isLoop, make) {
    const labels = LABELS.filter((label) => !scope.labels.includes(label) && this.pickBelow(5) === 0);
    const targets = labels.map((label) => ` ${label}`).concat(isLoop ? [""] : []);
    const jumps = targets.flatMap((target) => [`break${target};`].concat(isLoop ? [`continue${target};`] : []));
    const inner = { ...scope, labels: [...scope.labels, ...labels], jumps: [...scope.jumps, ...jumps] };
    return labels.map((label) => `${label}: `).join("") + make(inner);
  }

  /** @param {Scope} scope */
  generateCountingLoop(scope) {
    const keyword = this.pick(["let", "let", "let", "const", "var"]);
    const names = keyword === "var" ? VARS : LEXICALS;
    const counter = names[this.pickBelow(3)];
    const other = this.pick(names.filter((name) => name !== counter));
    const captured = () => (this.pickBelow(3) ? "" : `${this.generateCapture(counter, scope)}, `);
    const head = this.pickAndCall(
      () => `${counter} = 0`,
      () => `${counter} = 0, ${other} = (${captured()}${this.generateValue(scope)})`,
      () => `[${counter}, ${other} = ${this.generateCapture(counter, scope)}] = [0]`,
      () => `{ ${counter} } = { ${counter}: 1 }`,
    );
    const advance = keyword === "const" && this.pickBelow(4) ? "fuel -= 20" : `${counter}++`;
    const update = this.pick([advance, advance, `{ ${other} } = { ${other}: ${counter}++ }`]);
    const limit = `step() && ${counter} < 3`;
    return this.pickAndCall(
      () => `for (${keyword} ${head}; ${captured()}${limit}; ${captured()}${update}) ${this.generateBody(scope)}`,
      () => `for (${keyword} ${head}; ${limit}; ${update}) ${this.generateBody(scope)}`,
      () => `for (${keyword} ${head}; ; ${update}) { if (!(${limit})) break; ${this.generateBody(scope)} }`,
      () => `for (${keyword} ${head}; ${limit}; ) { ${advance}; ${this.generateBody(scope)} }`,
    );
  }

  /** @param {Scope} scope */
  generateOtherLoop(scope) {
    const variable = () => (this.pickBelow(2) ? `var ${this.pick(VARS)}` : `${this.pick(["let", "const"])} ${this.pick(LEXICALS)}`);
    // Against the specification, V8 gives a for-in with an initialiser no completion value.
    const isInFunction = scope.jumps.some((jump) => jump.startsWith("return"));
    const initializer = scope.isStrict || !isInFunction ? "" : ` = ${this.pickBelow(9)}`;
    return this.pickAndCall(
      () => `for (${variable()} of [1, 2]) ${this.generateBody(scope)}`,
      () => `for (let [i, j = ${this.generateClosure(this.pickVariable())}] of [[1], [${this.generateValue(scope)}]]) ${this.generateBody(scope)}`,
      () => `for (${this.pick(LEXICALS)} of [3]) ${this.generateBody(scope)}`,
      () => `for (${variable()} in { p: 1, q: 2 }) ${this.generateBody(scope)}`,
      () => `for (var ${this.pick(VARS)}${initializer} in ${this.pick(["{}", "{ p: 1 }"])}) ${this.generateBody(scope)}`,
      () => `while (step() && fuel % 3) ${this.generateBody(scope)}`,
      () => `do ${this.generateBody(scope)} while (step() && fuel % 3);`,
    );
  }

  /** @param {Scope} scope */
  generateSwitchStatement(scope) {
    const inner = { ...scope, declared: new Set(), jumps: [...scope.jumps, "break;"] };
    const clauses = ["case 0:", "default:", "case 1:"].map((clause) => `${clause} ${this.generateStatements(inner, 2)}`);
    return `switch (${this.pickVariable()} % 3) {\n${clauses.join("\n")}\n}`;
  }

  /** @param {Scope} scope */
  generateTryStatement(scope) {
    const name = this.pick(["error", "v", "i"]);
    const handler = () => `catch (${name}) ${this.generateBlock(scope, [name])}`;
    const finalizer = () => `finally ${this.generateBlock(scope)}`;
    return `try ${this.generateBlock(scope)} ${this.pickAndCall(handler, finalizer, () => `${handler()} ${finalizer()}`)}`;
  }
}
