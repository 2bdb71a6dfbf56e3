// Finds the step that a command leads to. A direction is 1 for forward and -1 for back.

/** @import { Step } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/**
 * Returns the nearest step in `direction` whose stack is no deeper than that of step `from`.
 * @param {Recording} recording
 * @param {number} from
 * @param {number} direction
 */
export function stepOver(recording, from, direction) {
  return findNearestStepAtDepth(recording, from, direction, getStackDepth(recording.getStep(from)));
}

/**
 * Returns the nearest step in `direction` at which the context running at step `from` is off the stack.
 * @param {Recording} recording
 * @param {number} from
 * @param {number} direction
 */
export function stepOut(recording, from, direction) {
  return findNearestStepAtDepth(recording, from, direction, Math.max(getStackDepth(recording.getStep(from)) - 1, 0));
}

/**
 * Returns the nearest step in `direction` on `line` of `source`, wrapping around at the ends of the trace.
 * @param {Recording} recording
 * @param {number} from
 * @param {number} direction
 * @param {number} source
 * @param {number} line
 */
export function findStepOnLine(recording, from, direction, source, line) {
  const isOnLine = (/** @type {Step} */ step) => step.at?.[0] === line && (step.source ?? 0) === source;
  const otherEnd = direction > 0 ? 0 : recording.steps.length + 1;
  return findNearestStep(recording, from, direction, isOnLine) ?? findNearestStep(recording, otherEnd, direction, isOnLine);
}

/**
 * @param {Recording} recording
 * @param {number} from
 * @param {number} direction
 * @param {number} depth
 */
function findNearestStepAtDepth(recording, from, direction, depth) {
  const found = findNearestStep(recording, from, direction, (step) => getStackDepth(step) <= depth);
  return found ?? (direction > 0 ? recording.steps.length : 1);
}

/**
 * @param {Recording} recording
 * @param {number} from
 * @param {number} direction
 * @param {(step: Step) => boolean} predicate
 */
function findNearestStep(recording, from, direction, predicate) {
  for (let number = from + direction; number >= 1 && number <= recording.steps.length; number += direction) {
    if (predicate(recording.getStep(number))) return number;
  }
}

/** @param {Step} step */
function getStackDepth(step) {
  return step.stack?.depth ?? 0;
}
