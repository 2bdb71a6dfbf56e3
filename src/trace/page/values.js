// Formats the names of values and boxes for all panels.

import { createElement } from "./dom.js";
import { GLOBAL_LEXICAL, GLOBAL_OBJECT, formatAddress } from "./model.js";
/** @import { Box, Value } from "./model.js" */
/** @import { Recording } from "./recording.js" */

const ANONYMOUS = "<anonymous>";

/** @param {Box} box */
export function formatBoxName(box) {
  if (box.id === GLOBAL_OBJECT) return "global object";
  if (box.id === GLOBAL_LEXICAL) return "global lexical";
  if (box.kind === "module") return getFileName(box.label);
  if (box.isEnvironment) return box.kind === "function" ? formatCallName(box.label) : box.label;
  if (box.kind === "function") return box.label === ANONYMOUS && box.at ? `ƒ on line ${box.at[0]}` : `ƒ ${box.label}`;
  return box.kind === "class" ? `class ${box.label}` : box.label;
}

/** @param {string} path */
export function getFileName(path) {
  return path.split(/[\\/]/).at(-1) ?? path;
}

/** @param {string} name the function's name */
export function formatCallName(name) {
  return `${name === ANONYMOUS ? "anonymous" : name}()`;
}

/**
 * Formats a function's `name` and `line` for use in a sentence.
 * @param {string} name
 * @param {number | undefined} line
 */
export function formatFunctionName(name, line) {
  return `${name === ANONYMOUS ? "the function" : `\`${name}\``}${line ? ` on line ${line}` : ""}`;
}

/**
 * Returns the CSS class that sets the colour of `box`.
 * @param {Box} box
 */
export function getColorClass(box) {
  if (box.isEnvironment) return "is-environment";
  return box.kind === "function" || box.kind === "class" ? "is-function" : "is-object";
}

/**
 * Returns a button labelled `name` that selects `box`.
 * @param {Box} box
 * @param {string} name
 */
export function renderReference(box, name = formatBoxName(box)) {
  const attributes = { "data-box": box.id, title: `${formatBoxName(box)} ${formatAddress(box.id)}` };
  const parts = [createElement("span.name", {}, name), box.id > GLOBAL_LEXICAL && createElement("span.address", {}, formatAddress(box.id))];
  return createElement(`button.reference.${getColorClass(box)}`, attributes, ...parts);
}

/**
 * @param {Recording} recording
 * @param {Value} value
 */
export function renderValue(recording, value) {
  const box = recording.getBox(value);
  if (box) return renderReference(box);
  const text = String(value);
  return createElement(`span.value.${getPrimitiveClass(text)}`, { title: text }, text);
}

/** @param {string} text */
function getPrimitiveClass(text) {
  if (text === "<uninitialized>") return "uninitialized";
  if (text === "undefined" || text === "null") return "nothing";
  if (/^['"`]/.test(text)) return "string";
  return /^(-?\d|true$|false$|NaN$|-?Infinity$)/.test(text) ? "number" : "other";
}
