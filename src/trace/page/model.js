// The page's data model. Each entity stores its start and end step, so the state at any step needs no replay.

/** @import { Timeline } from "./timeline.js" */

/** @typedef {number | string} Value A box's id, or the text of something without a box. */
/** @typedef {[line: number, column: number, endLine: number, endColumn: number]} Span */
/** @typedef {{ at?: Span, source?: number }} SourceLocation */
/** @typedef {{ name: string, path: number[], found: boolean }} Lookup */

/**
 * A binding or a property.
 * @typedef {object} Row
 * @property {string} key
 * @property {Timeline<Value | undefined>} values undefined once it is deleted
 * @property {string} [kind] how a binding was declared
 * @property {{ name: string, line: number, at: Span }[]} [capturedBy]
 * @property {boolean} isAdded whether the row was added after its box was created
 * @property {number} usedUntil the step at which the last closure that uses it is garbage
 */

/**
 * An environment or an object.
 * @typedef {object} Box
 * @property {number} id
 * @property {boolean} isEnvironment
 * @property {boolean} isRoot
 * @property {string} kind
 * @property {string} label
 * @property {Span} [at]
 * @property {number} [source]
 * @property {number} [parent]
 * @property {Row[]} rows the rows of all steps, including deleted ones
 * @property {Map<string, Row>} rowsByKey the rows that exist at the last step
 * @property {number} maxRowCount the maximum number of rows at any step
 * @property {number} startStep
 * @property {number} exitStep
 * @property {number} endStep
 * @property {number} column the column index in the diagram, which is the same at every step
 * @property {number} top
 */

/**
 * @typedef {object} ExecutionContext
 * @property {string} kind
 * @property {string} name
 * @property {number} [callee]
 * @property {ExecutionContext} [calling]
 * @property {boolean} isIndirect whether it is an indirect `eval`
 * @property {Timeline<Value>} thisValue
 * @property {Timeline<number | undefined>} scope
 * @property {number} pushStep
 * @property {number} creationStep the step that ends its creation stage
 */

/**
 * A node of the context stack, a persistent linked list that steps share.
 * @typedef {object} StackFrame
 * @property {ExecutionContext} context
 * @property {StackFrame} [below]
 * @property {SourceLocation} [calledFrom] the call location in the frame below
 * @property {number} depth
 */

/**
 * @typedef {object} Step
 * @property {string} kind
 * @property {string} text
 * @property {Span} [at]
 * @property {number} [source]
 * @property {StackFrame} [stack]
 * @property {string} lookups the step's `lookup` events as comma-separated JSON
 * @property {Box} [subject] the changed box to scroll into view
 */

/** @typedef {{ startStep: number, endStep: number }} Lifetime */
/** @typedef {Lifetime & { queue: string, label: string, holds: number[], due?: number }} Task */
/** @typedef {Lifetime & { context: ExecutionContext, reason: string }} Suspension */
/** @typedef {{ step: number, text: string, stream?: string }} Output */

export const GLOBAL_OBJECT = 1;
export const GLOBAL_LEXICAL = 2;
export const ENVIRONMENT_KEY = "[[Environment]]";
export const SUSPENDED_KEY = "[[Suspended]]";
/** The key of the row that leads from an environment to its parent. */
export const OUTER_KEY = "[[OuterEnv]]";
/** The key of the row that leads from a `with` environment to its object. */
export const OBJECT_KEY = "[[BindingObject]]";
export const OMITTED_KEY = "…";

/** The step number of an event that never occurs. Unlike Infinity, it is a small integer, which engines store unboxed. */
export const NEVER = 2 ** 30 - 1;

/** For how many steps garbage stays in view. */
export const GARBAGE_VISIBLE_STEPS = 2;

/**
 * @param {Lifetime} entry
 * @param {number} step
 */
export function isAlive(entry, step) {
  return entry.startStep <= step && step < entry.endStep;
}

/**
 * @param {Box} box
 * @param {number} step
 */
export function isVisible(box, step) {
  return box.startStep <= step && step < box.endStep + GARBAGE_VISIBLE_STEPS;
}

/**
 * @param {Box} box
 * @param {number} step
 */
export function getRowsAt(box, step) {
  /** @type {{ row: Row, value: Value }[]} */
  const rows = [];
  for (const row of box.rows) {
    const value = row.values.at(step);
    if (value !== undefined) rows.push({ row, value });
  }
  const getSortRank = (/** @type {Row} */ row) => (row.key === OMITTED_KEY ? 1 : row.key.startsWith("[[") ? 2 : 0);
  return rows.sort((a, b) => getSortRank(a.row) - getSortRank(b.row));
}

/**
 * Returns the status of the variable `row` at `step`, or undefined if it is not a variable or `box` has not exited.
 * @param {Box} box
 * @param {Row} row
 * @param {number} step
 * @returns {"used" | "sibling" | "freed" | undefined}
 */
export function getVariableStatus(box, row, step) {
  if (step < box.exitStep || !row.kind) return undefined;
  // Any closure may look up a variable that `eval` has added.
  if (!row.capturedBy) return row.isAdded ? "used" : "freed";
  return step < row.usedUntil || step >= box.endStep ? "used" : "sibling";
}

/** @param {number} id */
export function formatAddress(id) {
  return `0x${id.toString(16).padStart(3, "0")}`;
}
