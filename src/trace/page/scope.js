// The scope chain in use, and the path that each of this step's look-ups took along a chain.

import { getElement, createElement, setChildren } from "./dom.js";
import { formatBoxName, renderReference } from "./values.js";
/** @import { Box, Lookup } from "./model.js" */
/** @import { Recording } from "./recording.js" */

const MAX_LISTED_LOOKUPS = 12;
/** About how many names of variables and environments fit on the line of look-ups. */
const MAX_NAMES_PER_LINE = 7;

/**
 * @param {Recording} recording
 * @param {Box[]} chain
 * @param {Lookup[]} lookups
 * @param {boolean} isRunning
 */
export function showScope(recording, chain, lookups, isRunning) {
  const links = chain.flatMap((box, index) => [index > 0 && createElement("span.then", {}, "→"), renderReference(box)]);
  setChildren(getElement("chain"), ...links, chain.length === 0 && createElement("span.empty", {}, isRunning ? "not made yet" : "none: no code is running"));
  const distinct = [...new Map(lookups.map((lookup) => [`${lookup.name} ${lookup.path}`, lookup])).values()].slice(0, MAX_LISTED_LOOKUPS);
  const includesMisses = distinct.reduce((sum, { path }) => sum + path.length + 1, 0) <= MAX_NAMES_PER_LINE;
  setChildren(getElement("lookups"), ...distinct.map((lookup) => renderLookup(recording, lookup, includesMisses)));
}

/**
 * @param {Recording} recording
 * @param {Lookup} lookup
 * @param {boolean} includesMisses whether to name the environments that were searched without a match
 */
function renderLookup(recording, { name, path, found }, includesMisses) {
  const names = path.flatMap((id) => recording.getBox(id) ?? []).map(formatBoxName);
  const missed = found ? names.slice(0, -1) : names;
  const outcome = found ? `in ${names.at(-1)}` : "not found";
  const title = `${name}: ${[...missed.map((scope) => `not in ${scope}`), outcome].join(", ")}`;
  const misses = includesMisses ? missed.map((scope) => createElement("s", {}, scope)) : [];
  return createElement(found ? "span.lookup" : "span.lookup.failed", { title, "data-path": String(path) }, createElement("code", {}, name), ...misses, outcome);
}
