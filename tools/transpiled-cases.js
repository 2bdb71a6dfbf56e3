// Checks that each script in tests/cases, tests/articles and tests/to-var prints its .out file on Node
// after it has been transpiled, and again after the result has been transpiled once more. With
// `--to-var`, the scripts that are then ES5 must also print it on Duktape.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { execute, requireArguments, transpile } from "./lib/command.js";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { "to-var": { type: "boolean", default: false }, duktape: { type: "string" } },
});
const [unsugar] = requireArguments(positionals, 1, "node transpiled-cases.js UNSUGAR [--to-var [--duktape DUK]]");
const toVar = options["to-var"];

/** They print a function's text, or see that the outermost declarations have become global `var`s. */
const SKIPPED = [
  "name-function-source-text",
  ...(toVar ? ["classroom-tdz", "closure-global-object", "global-let-is-not-a-property"] : []),
];

/** `--to-var` has no exact form for these. */
const REFUSED = [
  "classroom-console-values",
  "classroom-eval-contexts",
  "eval-respects-const",
  "eval-respects-dead-zone",
  "global-let-hides-builtin",
  "hygiene-shadowed-error-constructors",
  "with-block-function-skips-object",
  "with-object-shadows-dead-zone",
];

/** These print an engine's own error message, or use `Object.hasOwn` and Node's way to show objects. */
const NOT_ON_DUKTAPE = ["classroom-hoisting", "classroom-prototypes"];

/** Node would run a file or its standard input as a CommonJS module. */
const RUN_AS_SCRIPT = `(() => {
  const source = require("node:fs").readFileSync(0, "utf8");
  require("node:vm").runInThisContext(source);
})()`;

/** @param {string} source */
function captureOutput(source) {
  const { status, stdout, stderr } = execute(process.execPath, ["-e", RUN_AS_SCRIPT], source);
  return status === 0 ? stdout : stdout + stderr;
}

/**
 * @param {string} file
 * @returns {string | undefined} what is wrong, if anything
 */
function checkScript(file) {
  const name = path.basename(file, ".js");
  const original = fs.readFileSync(file, "utf8");
  const expected = fs.readFileSync(file.replace(/\.js$/, ".out"), "utf8");
  let source = original;
  for (const round of ["once", "twice"]) {
    const { status, stdout, stderr } = transpile(unsugar, source, "script", toVar);
    if (toVar && REFUSED.includes(name)) return stderr.startsWith("Refused") ? undefined : "is no longer refused";
    if (status !== 0) return `cannot be transpiled ${round}:\n${stderr}`;
    source = stdout;
    const printed = captureOutput(source);
    // Where Node departs from the specification, it must do so for both forms alike.
    if (printed !== expected && printed !== captureOutput(original)) {
      return `transpiled ${round}, prints:\n${printed}instead of:\n${expected}`;
    }
  }
  if (options.duktape && !NOT_ON_DUKTAPE.includes(name)) return checkOnDuktape(options.duktape, original, source, expected);
}

let runOnDuktape = 0;

/**
 * @param {string} duktape the path of `duk`
 * @param {string} original
 * @param {string} lowered
 * @param {string} expected
 */
function checkOnDuktape(duktape, original, lowered, expected) {
  if (!isOtherwiseEs5(original)) return;
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "unsugar-"));
  const file = path.join(directory, "case.js");
  fs.writeFileSync(file, lowered);
  const { stdout, stderr } = execute(duktape, [file], "");
  fs.rmSync(directory, { recursive: true });
  runOnDuktape++;
  if (stdout + stderr !== expected) return `on Duktape, prints:\n${stdout}${stderr}instead of:\n${expected}`;
}

/** @param {string} source */
function isOtherwiseEs5(source) {
  const code = source.replace(/^\/\/.*/gm, "");
  const later = /=>|`|\b(class|async|yield|of|Promise|Proxy|Symbol|Map|setTimeout)\b|function ?\*|\|\|=|\\u\{|(let|const|var) [[{]|\(\{.*\} = |\] = \[|function \w*\([^)]*=/;
  return !later.test(code);
}

const files = ["cases", "articles", "to-var"].flatMap((name) => {
  const directory = path.join(import.meta.dirname, "../tests", name);
  const scripts = fs.readdirSync(directory).filter((file) => file.endsWith(".js") && !SKIPPED.includes(file.slice(0, -3)));
  return scripts.map((file) => path.join(directory, file));
});
let failures = 0;
for (const file of files) {
  const problem = checkScript(file);
  if (problem === undefined) continue;
  console.log(`${path.basename(file)} ${problem}`);
  failures++;
}
const refused = toVar ? REFUSED.length : 0;
console.log(`of ${files.length} scripts, ${files.length - failures - refused} print the same and ${refused} are refused`);
if (options.duktape) console.log(`${runOnDuktape} were also run on Duktape`);
process.exitCode = failures === 0 ? 0 : 1;
