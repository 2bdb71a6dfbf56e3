// Runs other programs, unsugar among them.

import { spawnSync } from "node:child_process";

/** @typedef {{ status: number | null, stdout: string, stderr: string }} Outcome */

/**
 * Runs `program` with `input` on its standard input. The status is null if it crashed or hung.
 * @param {string} program
 * @param {string[]} args
 * @param {string} input
 * @returns {Outcome}
 */
export function execute(program, args, input) {
  const child = spawnSync(program, args, { input, encoding: "utf8", timeout: 60_000, maxBuffer: 1 << 28 });
  if (child.error && !child.pid) throw child.error;
  return child;
}

/**
 * @param {string} unsugar the path of the binary
 * @param {string} source
 * @param {"script" | "eval" | "commonjs"} kind
 * @param {boolean} toVar
 */
export function transpile(unsugar, source, kind, toVar) {
  return execute(unsugar, ["transpile", "--as", kind, ...(toVar ? ["--to-var"] : []), "-"], source);
}

/**
 * Ends the process unless the command line has `count` positional arguments.
 * @param {string[]} positionals
 * @param {number} count
 * @param {string} usage
 */
export function requireArguments(positionals, count, usage) {
  if (positionals.length === count) return positionals;
  console.error(`usage: ${usage}`);
  process.exit(2);
}
