// Checks that generated programs behave on Node as their transpiled forms do: in what they print
// and, transpiled as `eval` code, in their completion value.

import { parseArgs } from "node:util";
import vm from "node:vm";
import { execute, requireArguments, transpile } from "./lib/command.js";
import { PRELUDE, generateProgram } from "./lib/program-generator.js";

const USAGE = `node random-programs.js UNSUGAR [--seed N] [--count N] [--to-var] [--run]
  --seed N   the first program's seed (1)
  --count N  how many programs to try (500)
  --to-var   transpile with that option
  --run      also compare Node with \`unsugar run\``;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "500" },
    "to-var": { type: "boolean", default: false },
    run: { type: "boolean", default: false },
  },
});
const [unsugar] = requireArguments(positionals, 1, USAGE);

const UNCAUGHT = "uncaught exception\n";

/** For each kind, the whole script that exercises a program. */
const DRIVERS = {
  /** @param {string} program */
  script: (program) => `${PRELUDE}\n${program}\n;finish();`,
  /** @param {string} program */
  commonjs: (program) => `${PRELUDE}\ntry { (function () {\n${program}\n})(); } catch (error) { log(error.name); }\nfinish();`,
  /** @param {string} program */
  eval: (program) =>
    `${PRELUDE}\ntry { log((0, eval)(${JSON.stringify(program)})); } catch (error) { log(error.name); }\nfinish();`,
};

/**
 * @param {string} script
 * @param {string[]} [allowed] if given, the names of the globals are printed too, apart from these
 */
function runOnNode(script, allowed) {
  let printed = "";
  const realm = vm.createContext(vm.constants.DONT_CONTEXTIFY);
  realm.console = { log: (/** @type {string} */ line) => (printed += `${line}\n`) };
  try {
    new vm.Script(script).runInContext(realm, { timeout: 20_000 });
  } catch (error) {
    printed += error instanceof SyntaxError ? `${error}\n` : UNCAUGHT;
  }
  // A helper for the outermost bindings is global like them.
  const globals = allowed && Object.keys(realm).filter((name) => !allowed.includes(name) && !name.startsWith("global_"));
  return printed + (globals?.sort().join() ?? "");
}

/** @param {string} script */
function runOnUnsugar(script) {
  const { status, stdout, stderr } = execute(unsugar, ["run", "--as", "script", "-"], script);
  return stdout + (status === 0 ? "" : status === 1 ? UNCAUGHT : stderr);
}

let [differences, refusals] = [0, 0];

/**
 * @param {string} title
 * @param {string} program
 * @param {string} expected
 * @param {string} actual
 */
function compareOutputs(title, program, expected, actual) {
  if (expected === actual) return;
  differences++;
  const [expectedLines, actualLines] = [expected, actual].map((text) => text.split("\n"));
  const line = expectedLines.findIndex((text, index) => text !== actualLines[index]);
  console.log(`${title}, line ${line + 1}: "${actualLines[line]}" instead of "${expectedLines[line]}"\n${program}\n`);
}

const [first, count] = [Number(options.seed), Number(options.count)];
const toVar = options["to-var"];
const kinds = /** @type {(keyof typeof DRIVERS)[]} */ (toVar ? ["script", "eval", "commonjs"] : ["script", "eval"]);
for (let seed = first; seed < first + count; seed++) {
  const { program, outermost } = generateProgram(seed);
  const mayBeRefused = toVar ? /\b(eval|with) ?\(/.test(program) : program.includes("with (shared)");
  for (const kind of kinds) {
    const allowed = kind === "script" ? outermost : [];
    /** @param {string} text As `var`s, the outermost bindings would start with the prelude's values. */
    const drive = (text) => DRIVERS[kind](allowed.map((name) => `globalThis.${name} = undefined;`).join("") + text);
    const { status, stdout, stderr } = transpile(unsugar, program, kind, toVar);
    const title = `seed ${seed}, transpiled as ${kind}`;
    if (mayBeRefused && (toVar || kind === "eval") && stderr.startsWith("Refused")) {
      refusals++;
    } else if (status !== 0 || (toVar && /\b(let|const) /.test(stdout.replace(/".*"/g, "")))) {
      compareOutputs(title, program, "", stderr || "let or const");
    } else {
      compareOutputs(title, program, runOnNode(drive(program), allowed), runOnNode(drive(stdout), allowed));
    }
    if (!options.run) continue;
    const original = DRIVERS[kind](program);
    compareOutputs(`seed ${seed}, run as ${kind}`, program, runOnNode(original), runOnUnsugar(original));
  }
}
console.log(
  `${count} programs in ${kinds.length} kinds, ${differences} differences, ${refusals} refused because of \`eval\` or \`with\``,
);
process.exitCode = differences === 0 ? 0 : 1;
