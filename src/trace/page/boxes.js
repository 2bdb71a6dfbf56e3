// Draws an environment or an object as a box of rows.

import { createElement } from "./dom.js";
import { getRowLimit } from "./layout.js";
import { ENVIRONMENT_KEY, GLOBAL_LEXICAL, OMITTED_KEY, OUTER_KEY, formatAddress, getVariableStatus, getRowsAt } from "./model.js";
import { formatBoxName, getColorClass, renderReference, renderValue } from "./values.js";
/** @import { Box, Lookup, Row, Value } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/**
 * The display state of a row at a step.
 * @typedef {{ row: Row, value: Value, status?: string, changed: boolean, read: boolean }} RowView
 */

/**
 * The display state of a box at a step. `hiddenRowCount` counts the rows beyond the row limit.
 * @typedef {{ box: Box, rows: RowView[], hiddenRowCount: number, state: "new" | "live" | "waiting" | "kept" | "garbage" }} BoxView
 */

/**
 * @param {Box} box
 * @param {number} step
 * @param {Lookup[]} lookups
 * @param {boolean} isSuspended whether it is the environment of a suspended context
 * @returns {BoxView}
 */
export function createBoxView(box, step, lookups, isSuspended) {
  const found = new Set(lookups.filter(({ found, path }) => found && path.at(-1) === box.id).map(({ name }) => name));
  const allRows = getRowsAt(box, step).map(({ row, value }) => ({
    row,
    value,
    status: getVariableStatus(box, row, step),
    changed: step > box.startStep && row.values.changesAt(step),
    read: found.has(row.key),
  }));
  let rows = allRows;
  if (allRows.length > getRowLimit(box)) {
    const getPriority = (/** @type {RowView} */ { row, changed, read }) =>
      row.key === OUTER_KEY ? 3 : row.key === OMITTED_KEY ? -1 : changed ? 2 : read ? 1 : 0;
    const visibleRows = new Set([...allRows].sort((a, b) => getPriority(b) - getPriority(a)).slice(0, getRowLimit(box) - 1));
    rows = allRows.filter((row) => visibleRows.has(row));
  }
  const state = step >= box.endStep ? "garbage" : step >= box.exitStep ? "kept" : isSuspended ? "waiting" : step === box.startStep ? "new" : "live";
  return { box, rows, hiddenRowCount: allRows.length - rows.length, state };
}

/**
 * Returns a string that is equal for two views of a box if they render identically.
 * @param {BoxView} view
 */
export function getRenderKey({ rows, hiddenRowCount, state }) {
  return JSON.stringify([state, hiddenRowCount, rows.map(({ row, value, status, changed, read }) => [row.key, value, status, changed, read])]);
}

/**
 * @param {Recording} recording
 * @param {BoxView} view
 */
export function renderBox(recording, { box, rows, hiddenRowCount, state }) {
  const name = formatBoxName(box);
  const tag = state !== "new" && state !== "live" && createElement("span.tag", {}, state);
  const head = createElement("button.head", { title: `${name}: why is this alive?` }, createElement("b", {}, name), tag, createElement("span.address", {}, formatAddress(box.id)));
  const more = hiddenRowCount > 0 && createElement("div.row.more", {}, "… click for more");
  const node = createElement(`div.box.${getColorClass(box)}.${state}`, { "data-box": box.id }, head, ...rows.map((row) => renderRow(recording, row)), more);
  node.style.top = `${box.top}px`;
  node.style.left = `var(--column-${box.column})`;
  node.style.width = `var(--width-${box.column})`;
  return node;
}

/**
 * @param {Recording} recording
 * @param {RowView} view
 */
function renderRow(recording, { row, value, status, changed, read }) {
  const classes = [row.key.startsWith("[[") && "internal", status, changed && "changed", read && "read"].filter(Boolean);
  const key = createElement("span.key", { title: [row.kind, row.key].join(" ").trim() }, row.key === OUTER_KEY ? "outer" : row.key);
  const target = recording.getBox(value);
  let valueElement;
  if (status === "freed") valueElement = createElement("span.value", { title: "No closure uses it, so it was freed" }, "freed");
  else if (target) valueElement = renderReference(target, formatShortName(row, target));
  else valueElement = renderValue(recording, row.kind === "arguments" ? String(value).replace("[Arguments] ", "") : value);
  if (valueElement instanceof HTMLButtonElement) valueElement.tabIndex = -1;
  const flag = status === "sibling" && createElement("span.tag", { title: "No living closure uses it, yet it is kept" }, "leak");
  return createElement(["div.row", ...classes].join("."), {}, key, flag, valueElement);
}

/**
 * Abbreviates the name of `target` to fit in `row`, whose arrow points to the full name.
 * @param {Row} row
 * @param {Box} target
 */
function formatShortName({ key }, target) {
  if (key === ENVIRONMENT_KEY && target.id === GLOBAL_LEXICAL) return "global";
  if (key === OUTER_KEY || target.id <= GLOBAL_LEXICAL) return formatBoxName(target);
  if (target.kind === "function" && !target.isEnvironment) return "ƒ";
  if (target.kind === "class" && !target.isEnvironment) return "class";
  return key.startsWith("[[") || key === "prototype" ? "" : formatBoxName(target);
}
