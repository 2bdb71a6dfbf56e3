// Checks that, with source maps, Node gives a transpiled program's errors the lines and columns that
// it gives the original's.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execute, requireArguments } from "./lib/command.js";

const [unsugar] = requireArguments(process.argv.slice(2), 1, "node stack-traces.js UNSUGAR");

const PROGRAM = `// Lines move, and names change.
const steps = [];
for (let i = 0; i < 2; i++) {
  let text = "\u{1F600}"; steps.push(() => { text += i; return fail(i); });
}
var shape = { run() { return steps
  .at(1)
  .call(); } };
for (const action of [shape.run, () => { const steps = null; { const steps = new Thrower(); } }]) {
  try { action(); } catch (error) { console.log(error.stack); }
}
function fail(iteration) { { let iteration = 1; throw new Error("iteration " + iteration); } }
function Thrower() {
  fail(0);
}
`;

const directory = fs.mkdtempSync(path.join(os.tmpdir(), "unsugar-"));
const [original, middle, result] = ["original.cjs", "middle.cjs", "result.cjs"].map((name) => path.join(directory, name));

/**
 * The positions in the stack traces that `file` prints, apart from those in Node's own code.
 * @param {string} file
 */
function collectFramePositions(file) {
  const { stdout } = execute(process.execPath, ["--enable-source-maps", file], "");
  return stdout.match(/\w+\.cjs:\d+:\d+/g)?.join(" ");
}

fs.writeFileSync(original, PROGRAM);
const expected = collectFramePositions(original);
let failures = 0;
for (const steps of [
  [[original, "-o", result, "--source-map"]],
  [[original, "-o", result, "--source-map", "--to-var"]],
  [[original, "-o", result, "--source-map=inline", "--to-var", "--explain"]],
  [
    [original, "-o", middle, "--source-map"],
    [middle, "-o", result, "--source-map", "--to-var"],
  ],
]) {
  fs.rmSync(result, { force: true });
  for (const step of steps) process.stderr.write(execute(unsugar, ["transpile", ...step], "").stderr);
  const actual = collectFramePositions(result);
  if (expected !== undefined && actual === expected) continue;
  console.log(`after ${steps.flat().join(" ")}:\n  ${actual}\ninstead of:\n  ${expected}`);
  failures++;
}
fs.rmSync(directory, { recursive: true });
console.log(`${expected?.split(" ").length} frames, ${failures} ways to transpile that misplace one`);
process.exitCode = failures === 0 ? 0 : 1;
