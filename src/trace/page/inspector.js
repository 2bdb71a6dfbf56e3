// The inspector panel: the retaining path and contents of the selected box. At the last step, with no selection, it
// lists the environments that closures retain.

import { getElement, createElement, setChildren, formatNumber, renderSentence } from "./dom.js";
import { findRetainingClosure } from "./liveness.js";
import { ENVIRONMENT_KEY, NEVER, OUTER_KEY, getVariableStatus, getRowsAt } from "./model.js";
import { formatFunctionName, renderReference, renderValue } from "./values.js";
/** @import { Child } from "./dom.js" */
/** @import { PathNode, findRetainingPath } from "./liveness.js" */
/** @import { Box, Row } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/** The number of nodes displayed at each end of an elided path. */
const NODES_PER_PATH_END = 5;
const MAX_LISTED_ROWS = 300;
const MAX_LISTED_RETAINED = 50;

export function hideInspector() {
  getElement("inspector").hidden = true;
}

/**
 * @param {Recording} recording
 * @param {Box} box
 * @param {number} step
 * @param {ReturnType<typeof findRetainingPath>} path
 */
export function inspectBox(recording, box, step, path) {
  const lifetime = createElement(
    "p.life",
    {},
    "Made at ",
    renderStepLink(box.startStep),
    ...(box.exitStep < box.endStep ? [", its code ends at ", renderStepLink(box.exitStep)] : []),
    ...(box.endStep < NEVER ? [", garbage at ", renderStepLink(box.endStep), "."] : [", still alive at the end."]),
  );
  if (step < box.startStep) return openInspector([renderReference(box), " doesn't exist yet"], lifetime);
  if (step >= box.endStep) return openInspector([renderReference(box), " is garbage"], createElement("p", {}, "Nothing alive leads to it any more."), lifetime);
  const noPathMessage = "No variable leads to it. An expression in progress holds it, or the running task, or a part of an object that isn't shown.";
  const explanation = path ? [renderRetainerSentence(path.nodes, step), renderRetainingPath(path.root, path.nodes)] : [createElement("p", {}, noPathMessage)];
  openInspector(["Why is ", renderReference(box), " alive?"], ...explanation, lifetime, renderContents(recording, box, step));
}

/** @param {Recording} recording */
export function listRetained({ retained }) {
  const items = retained.slice(0, MAX_LISTED_RETAINED).map((line) => {
    const { env, text } = JSON.parse(line);
    return createElement("li", { "data-box": env }, renderSentence(text));
  });
  const more = retained.length > MAX_LISTED_RETAINED && createElement("li.more", {}, `${formatNumber(retained.length - MAX_LISTED_RETAINED)} more`);
  openInspector(["What closures still keep alive"], createElement("ul.retained", {}, ...items, more));
}

/**
 * @param {Child[]} title
 * @param {Child[]} body
 */
function openInspector(title, ...body) {
  getElement("inspector").hidden = false;
  setChildren(getElement("inspector-title"), ...title);
  setChildren(getElement("inspector-body"), ...body);
}

/** @param {number} step */
function renderStepLink(step) {
  return createElement("button.link", { "data-step": step }, `step ${formatNumber(step)}`);
}

/**
 * @param {PathNode[]} nodes
 * @param {number} step
 */
function renderRetainerSentence(nodes, step) {
  const closure = findRetainingClosure(nodes, step);
  if (!closure) return undefined;
  const { label, at } = closure.box;
  const leak = nodes.slice(nodes.indexOf(closure)).find(({ box, via }) => via && getVariableStatus(box, via, step) === "sibling")?.via;
  const leakNote = leak ? ` That doesn't use \`${leak.key}\`, which is kept only because ${describeLeakCause(leak)}.` : "";
  return createElement("p.retention-summary", {}, renderSentence(`A closure keeps it alive: ${formatFunctionName(label, at?.[0])}.${leakNote}`));
}

/**
 * @param {string} root
 * @param {PathNode[]} nodes
 */
function renderRetainingPath(root, nodes) {
  const renderPathNode = (/** @type {number} */ index) => {
    const key = nodes[index - 1]?.via?.key;
    const box = renderReference(nodes[index].box);
    if (key === undefined) return createElement("li", {}, box, " ", renderSentence(`${root}.`));
    const relation = key === ENVIRONMENT_KEY ? "It closes over" : key === OUTER_KEY ? "Its outer environment is" : undefined;
    return createElement("li", {}, ...(relation ? [relation] : ["Its ", createElement("code", {}, key), " holds"]), " ", box);
  };
  const indices = [...nodes.keys()];
  const omittedCount = nodes.length - 2 * NODES_PER_PATH_END;
  if (omittedCount < 2) return createElement("ol.path", {}, ...indices.map(renderPathNode));
  const gap = createElement("li.more", {}, `${formatNumber(omittedCount)} more`);
  return createElement("ol.path", {}, ...indices.slice(0, NODES_PER_PATH_END).map(renderPathNode), gap, ...indices.slice(-NODES_PER_PATH_END).map(renderPathNode));
}

/**
 * @param {Recording} recording
 * @param {Box} box
 * @param {number} step
 */
function renderContents(recording, box, step) {
  const rows = getRowsAt(box, step);
  const lines = rows.slice(0, MAX_LISTED_ROWS).map(({ row, value }) => {
    const status = getVariableStatus(box, row, step);
    const cells = [
      createElement("span", {}, row.kind && createElement("span.note", {}, `${row.kind} `), createElement("code", {}, row.key)),
      status === "freed" ? "" : renderValue(recording, value),
      renderSentence(describeRow(row, status)),
    ];
    return createElement(status ? `tr.${status}` : "tr", {}, ...cells.map((cell) => createElement("td", {}, cell)));
  });
  const more = rows.length > lines.length && createElement("caption", {}, `${formatNumber(rows.length - lines.length)} more`);
  return createElement("table", {}, more, ...lines);
}

/**
 * @param {Row} row
 * @param {ReturnType<typeof getVariableStatus>} status
 */
function describeRow(row, status) {
  if (status === "freed") return "freed: no closure captures it";
  if (status === "sibling") return `leak: kept only because ${describeLeakCause(row)}`;
  return row.capturedBy?.length ? `captured by ${formatCapturers(row)}` : "";
}

/** @param {Row} row */
function describeLeakCause(row) {
  return row.capturedBy?.length ? `${formatCapturers(row)} once captured it` : "`with` or `arguments` could reach it";
}

/** @param {Row} row */
function formatCapturers({ capturedBy = [] }) {
  const names = capturedBy.slice(0, 3).map(({ name, line }) => formatFunctionName(name, line));
  return names.join(", ") + (capturedBy.length > names.length ? ` and ${capturedBy.length - names.length} more` : "");
}
