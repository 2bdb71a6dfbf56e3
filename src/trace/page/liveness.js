// Answers "why is this alive?" with a shortest path from a root, by the rules of the trace format.

import { ENVIRONMENT_KEY, getVariableStatus, isAlive } from "./model.js";
/** @import { Box, Row, Value } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/**
 * A box on a retaining path, and the row that references the next box.
 * @typedef {{ box: Box, via?: Row }} PathNode
 */

/**
 * @param {Recording} recording
 * @param {Box} target
 * @param {number} step
 * @returns {{ root: string, nodes: PathNode[] } | undefined} `root` is a phrase that explains why the first node is a root
 */
export function findRetainingPath(recording, target, step) {
  /** Indexed by box id: the root reason for a root, otherwise the predecessor box. @type {(string | Box | undefined)[]} */
  const reachedFrom = new Array(recording.boxesById.length);
  /** @type {Row[]} */
  const reachedVia = new Array(recording.boxesById.length);
  /** @type {Box[]} */
  const queue = [];
  /** @type {(value: Value | undefined, from: string | Box, via?: Row) => void} */
  const enqueueBox = (value, from, via) => {
    const box = recording.getBox(value);
    if (!box || reachedFrom[box.id]) return;
    reachedFrom[box.id] = from;
    if (via) reachedVia[box.id] = via;
    queue.push(box);
  };

  visitRoots(recording, step, enqueueBox);
  for (const box of queue) {
    if (reachedFrom[target.id]) break;
    for (const row of box.rows) if (getVariableStatus(box, row, step) !== "freed") enqueueBox(row.values.at(step), box, row);
  }

  /** @type {PathNode[]} */
  const nodes = [{ box: target }];
  for (let box = target; ; ) {
    const from = reachedFrom[box.id];
    if (from === undefined) return undefined;
    if (typeof from === "string") return { root: from, nodes: nodes.reverse() };
    nodes.push({ box: from, via: reachedVia[box.id] });
    box = from;
  }
}

/**
 * Returns the last closure in `nodes` whose environment has exited by `step`.
 * @param {PathNode[]} nodes
 * @param {number} step
 */
export function findRetainingClosure(nodes, step) {
  return nodes.findLast(({ via }, index) => via?.key === ENVIRONMENT_KEY && step >= nodes[index + 1].box.exitStep);
}

/**
 * @param {Recording} recording
 * @param {number} step
 * @param {(value: Value | undefined, rootReason: string) => void} visit
 */
function visitRoots(recording, step, visit) {
  for (const box of recording.boxes) {
    if (box.isRoot && isAlive(box, step)) visit(box.id, "lasts as long as the program");
  }
  for (let frame = recording.getStep(step).stack; frame; frame = frame.below) {
    const { scope, callee, thisValue, name } = frame.context;
    visit(scope.at(step), `is the scope of \`${name}\`, which is on the stack`);
    visit(callee, "is running");
    visit(thisValue.at(step), `is \`this\` in \`${name}\`, which is on the stack`);
  }
  for (const task of recording.tasks) {
    if (isAlive(task, step)) for (const id of task.holds) visit(id, `is held by a queued ${task.queue}`);
  }
}
