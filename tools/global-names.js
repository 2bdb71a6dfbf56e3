// Prints the global names that `--to-var` refuses to overwrite, for src/lower/to_var/global_names.txt.

import globals from "globals";
import { execute, requireArguments } from "./lib/command.js";

const [unsugar] = requireArguments(process.argv.slice(2), 1, "node global-names.js UNSUGAR");

/** Returns the own and inherited property names of the global object. */
function listGlobalNames() {
  const names = [];
  for (let object = globalThis; object; object = Object.getPrototypeOf(object)) {
    names.push(...Object.getOwnPropertyNames(object));
  }
  return names;
}

const { status, stdout, stderr } = execute(unsugar, ["run", "-"], `console.log((${listGlobalNames})().join(" "))`);
if (status !== 0) throw new Error(`${unsugar} exited with status ${status}: ${stderr}`);

const environments = [globals.builtin, globals.browser, globals.worker, globals.serviceworker, globals.node];
const names = new Set([...stdout.trim().split(" "), ...listGlobalNames(), ...environments.flatMap(Object.keys)]);
console.log([...names].sort().join("\n"));
