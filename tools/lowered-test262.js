// Checks that transpiling keeps meaning: a test262 language test that Node passes as written must
// still pass on Node after it has been transpiled.

import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { parseArgs } from "node:util";
import vm from "node:vm";
import { requireArguments, transpile } from "./lib/command.js";

const USAGE = `node lowered-test262.js UNSUGAR TEST262_DIR [--every N] [--only REGEX] [--to-var]
  --every N     take every Nth test
  --only REGEX  take the tests whose code matches
  --to-var      transpile with that option, and expect the outcomes in to-var-test262.txt`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    every: { type: "string", default: "1" },
    only: { type: "string", default: "" },
    "to-var": { type: "boolean", default: false },
  },
});
const [unsugar, root] = requireArguments(positionals, 2, USAGE);

/** @typedef {{ source: string, includes: string[], throws: string | undefined, isAsync: boolean }} Test */

/**
 * @param {string} file
 * @returns {Test | undefined} nothing, unless it is a valid script that `--only` selects
 */
function read(file) {
  const text = fs.readFileSync(path.join(root, "test", file), "utf8");
  const header = /\/\*---([^]*?)---\*\//.exec(text)?.[1] ?? "";
  /** @param {string} key */
  const list = (key) => new RegExp(`^${key}: *\\[(.*)\\]`, "m").exec(header)?.[1].split(/, */).filter(Boolean) ?? [];
  const flags = list("flags");
  if (flags.includes("module") || flags.includes("raw") || /phase: parse/.test(header)) return;
  if (!new RegExp(options.only).test(text.replace(header, "").replace(/^\s*\/\/.*$/gm, ""))) return;
  const isAsync = flags.includes("async");
  return {
    source: (flags.includes("onlyStrict") ? '"use strict";\n' : "") + text,
    includes: ["assert.js", "sta.js", ...(isAsync ? ["doneprintHandle.js"] : []), ...list("includes")],
    throws: /^negative:[^]*?type: (\w+)/m.exec(header)?.[1],
    isAsync,
  };
}

/** @type {Map<string, vm.Script>} */
const harness = new Map();

/** @param {string} name */
function getHarnessScript(name) {
  const script = harness.get(name) ?? new vm.Script(fs.readFileSync(path.join(root, "harness", name), "utf8"));
  harness.set(name, script);
  return script;
}

/**
 * @param {string[]} printed
 * @returns {vm.Context}
 */
function createRealm(printed) {
  const realm = vm.createContext(vm.constants.DONT_CONTEXTIFY, { microtaskMode: "afterEvaluate" });
  realm.print = (/** @type {unknown} */ text) => printed.push(String(text));
  realm.$262 = {
    global: realm,
    evalScript: (/** @type {string} */ text) => vm.runInContext(text, realm),
    createRealm: () => createRealm(printed).$262,
  };
  return realm;
}

/**
 * @param {string} source
 * @param {Test} test
 */
function passes(source, test) {
  /** @type {string[]} */
  const printed = [];
  const realm = createRealm(printed);
  try {
    for (const name of test.includes) getHarnessScript(name).runInContext(realm);
    vm.runInContext(source, realm, { timeout: 20_000 });
  } catch (error) {
    return test.throws !== undefined && error?.constructor?.name === test.throws;
  }
  return test.throws === undefined && (!test.isAsync || printed.includes("Test262:AsyncTestComplete"));
}

process.on("unhandledRejection", () => {});
const files = ["language", "annexB/language"]
  .flatMap((directory) => {
    const names = fs.readdirSync(path.join(root, "test", directory), { recursive: true, encoding: "utf8" });
    return names.map((name) => path.join(directory, name));
  })
  .filter((name) => name.endsWith(".js") && !name.includes("_FIXTURE") && !name.includes("dynamic-import"))
  .sort()
  .filter((_, index) => index % Number(options.every) === 0);
const listed = options["to-var"] ? fs.readFileSync(path.join(import.meta.dirname, "to-var-test262.txt"), "utf8") : "";
const expected = new Map([...listed.matchAll(/^(changed|refused) (.+)$/gm)].map(([, outcome, file]) => [file, outcome]));
let surprises = 0;
const count = { kept: 0, changed: 0, refused: 0 };
for (const file of files) {
  await setImmediate(); // Lets finished realms be collected.
  const test = read(file);
  if (!test || !passes(test.source, test)) continue;
  const { status, stdout } = transpile(unsugar, test.source, "script", options["to-var"]);
  const outcome = status !== 0 ? "refused" : passes(stdout, test) ? "kept" : "changed";
  count[outcome]++;
  if (outcome === (expected.get(file.replaceAll(path.sep, "/")) ?? "kept")) continue;
  surprises++;
  console.log(outcome, file);
}
console.log(`${count.kept} kept, ${count.changed} changed meaning, ${count.refused} refused`);
process.exitCode = count.kept > 0 && surprises === 0 ? 0 : 1;
