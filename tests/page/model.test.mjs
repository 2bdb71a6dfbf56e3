// The parts of the page that need no browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BOX_GAP, getBoxHeight, layOutBoxes } from "../../src/trace/page/layout.js";
import { findRetainingPath } from "../../src/trace/page/liveness.js";
import { getVariableStatus, isVisible, getRowsAt } from "../../src/trace/page/model.js";
import { Reader } from "../../src/trace/page/recording.js";
import { tokenize } from "../../src/trace/page/tokens.js";
import { execute } from "../../tools/lib/command.js";
import { cases, unsugar } from "./paths.mjs";

const HEADER = { event: "trace", version: 1, file: "a.js", source: "" };
const STEP = { event: "step", kind: "statement", text: "" };
const readEvents = (events) => new Reader().read([HEADER, ...events].map((event) => `${JSON.stringify(event)}\n`).join("")).finish();
const createObjectEvent = (id, properties = []) => ({ event: "object", id, kind: "object", label: "Object", properties });

test("a property that is deleted and added again moves to the end", () => {
  const recording = readEvents([
    createObjectEvent(3, [["a", "1"], ["b", "2"]]), STEP,
    { event: "property", object: 3, key: "a" }, STEP,
    { event: "property", object: 3, key: "a", value: "3" }, { event: "from-a-later-release" }, STEP,
  ]);
  const formatRowsAt = (step) => getRowsAt(recording.getBox(3), step).map(({ row, value }) => `${row.key}=${value}`).join();
  assert.deepEqual([3, 1, 2].map(formatRowsAt), ["b=2,a=3", "a=1,b=2", "b=2"]);
});

test("a trace of another version is rejected", () => {
  assert.throws(() => readEvents([{ ...HEADER, version: 2 }]), /version 2/);
});

test("visible boxes never overlap, and the space of collected boxes is reused", () => {
  let seed = 1;
  const randomBelow = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const [events, alive] = [[], []];
  for (let id = 3; id < 3000; id++) {
    events.push(randomBelow(3) ? createObjectEvent(id) : { event: "env", id, kind: "block", label: "block", bindings: [] });
    alive.push(id);
    events.push({ event: "property", object: alive[randomBelow(alive.length)], key: `k${randomBelow(12)}`, value: alive[randomBelow(alive.length)] }, STEP);
    if (alive.length > 30) events.push({ event: "unreachable", ids: alive.splice(randomBelow(25), 1 + randomBelow(5)) });
  }
  const recording = readEvents([...events, STEP]);
  layOutBoxes(recording);
  for (let step = 1; step <= recording.steps.length; step++) {
    const visibleBoxes = recording.boxes.filter((box) => isVisible(box, step)).sort((a, b) => a.column - b.column || a.top - b.top);
    visibleBoxes.forEach((box, index) => {
      const above = visibleBoxes[index - 1];
      if (above?.column === box.column) assert.ok(above.top + getBoxHeight(above) + BOX_GAP <= box.top, `step ${step}`);
    });
  }
  assert.ok(Math.max(...recording.boxes.map((box) => box.top)) < 6000);
});

test("the page and the engine agree on what is retained, and why", () => {
  const mismatches = [];
  const statuses = new Set();
  for (const file of fs.readdirSync(cases).filter((name) => name.endsWith(".js"))) {
    const { stdout } = execute(unsugar, ["trace", path.join(cases, file), "--format", "json", "--step-limit", "5000"], "");
    const recording = new Reader().read(stdout.slice(0, 500)).read(stdout.slice(500)).finish();
    const last = recording.steps.length;
    for (const { env, variables } of stdout.split("\n").filter((line) => line.startsWith('{"event":"retained"')).map((line) => JSON.parse(line))) {
      const box = recording.getBox(env);
      if (!findRetainingPath(recording, box, last)) mismatches.push(`${file}: no path to ${env}`);
      for (const { name, status } of variables) {
        const actual = getVariableStatus(box, box.rowsByKey.get(name), last) ?? "used";
        if (actual !== status) mismatches.push(`${file}: ${name} in ${env} is ${status}, not ${actual}`);
        statuses.add(status);
      }
    }
  }
  assert.deepEqual(mismatches, []);
  assert.deepEqual([...statuses].sort(), ["freed", "sibling", "used"]);
});

function traceProgram(source) {
  return new Reader().read(execute(unsugar, ["trace", "--format", "json"], source).stdout).finish();
}

test("a leak begins when its closure becomes unreachable, even among closures on one line", () => {
  const recording = traceProgram("function f(a, b) { return [() => a, () => () => b]; }\nconst both = f(1, 2);\nboth.shift();");
  const box = recording.boxes.find(({ kind, isEnvironment }) => isEnvironment && kind === "function");
  const getStatuses = (step) => ["a", "b"].map((name) => getVariableStatus(box, box.rowsByKey.get(name), step));
  assert.deepEqual(getStatuses(box.exitStep), ["used", "used"]);
  assert.deepEqual(getStatuses(recording.steps.length), ["sibling", "used"]);
});

test("a variable used only by a leaked closure is flagged at the last step", () => {
  const recording = traceProgram("function f(big) { const helper = () => big; () => helper; return () => 1; }\nconst kept = f([]);");
  const box = recording.boxes.find(({ kind, isEnvironment }) => isEnvironment && kind === "function");
  assert.deepEqual(["big", "helper"].map((name) => getVariableStatus(box, box.rowsByKey.get(name), recording.steps.length)), ["sibling", "sibling"]);
});

test("retained iteration environments are laid out in order", () => {
  const recording = traceProgram("for (let i = 0; i < 5; i++) setTimeout(() => i);");
  layOutBoxes(recording);
  const tops = recording.boxes.filter(({ kind }) => kind === "iteration").slice(0, 5).map(({ top }) => top);
  assert.equal(new Set(tops).size, 5);
  assert.deepEqual(tops, tops.toSorted((a, b) => a - b));
});

test("the tokenizer distinguishes strings, comments, templates and regular expressions from code", () => {
  const text = 'let a = b / c / 2, r = /["/]/g; x.new; `${{ k: "}" }} if` // "\n';
  const tokens = tokenize(text).map(({ start, end, kind }) => ({ kind, word: text.slice(start, end) }));
  const getWords = (kind) => tokens.filter((token) => token.kind === kind).map(({ word }) => word);
  assert.equal(tokens.map(({ word }) => word).join(""), text);
  assert.deepEqual(getWords("keyword"), ["let"]);
  assert.deepEqual(getWords("string"), ['/["/]/g', '"}"']);
  assert.deepEqual(getWords("template"), ["`${", "} if`"]);
  assert.deepEqual(getWords("comment"), ['// "']);
});
