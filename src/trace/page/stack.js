// The panels for the stack of execution contexts and for suspended contexts.

import { getElement, createElement, setChildren, formatNumber } from "./dom.js";
import { isAlive } from "./model.js";
import { formatCallName, getFileName, renderReference, renderValue } from "./values.js";
/** @import { ExecutionContext, SourceLocation } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/** A deeper stack shows this many of its top and bottom frames. */
const TOP_FRAMES = 24;
const BOTTOM_FRAMES = 2;
const MAX_LISTED_SUSPENDED = 20;

/**
 * Returns the displayed frames of the stack at `step`, top first, each with its current source location.
 * @param {Recording} recording
 * @param {number} step
 */
export function getFramesAt(recording, step) {
  const frames = [];
  /** @type {SourceLocation | undefined} */
  let location = recording.getStep(step);
  for (let frame = recording.getStep(step).stack; frame; frame = frame.below) {
    if (frames.length < TOP_FRAMES || frame.depth <= BOTTOM_FRAMES) frames.push({ frame, location });
    location = frame.calledFrom;
  }
  return frames;
}

/**
 * @param {Recording} recording
 * @param {number} step
 * @param {ReturnType<typeof getFramesAt>} frames
 * @param {number | undefined} selectedDepth the depth of the frame that the user selected, if any
 */
export function showStack(recording, step, frames, selectedDepth) {
  const items = frames.flatMap(({ frame: { context, depth }, location }, index) => {
    const isCreating = step <= context.creationStep && index === 0;
    const note = index === 0 ? (isCreating ? "creating" : "running") : location?.at && `line ${location.at[0]}`;
    const item = renderContextItem(recording, step, context, note);
    item.dataset.depth = String(depth);
    item.classList.toggle("running", index === 0);
    item.classList.toggle("chosen", depth === selectedDepth);
    const omittedCount = depth - 1 - (frames[index + 1]?.frame.depth ?? 0);
    return omittedCount > 0 ? [item, createElement("li.more", {}, `${formatNumber(omittedCount)} more`)] : [item];
  });
  const list = getElement("stack");
  setChildren(list, ...items, items.length === 0 && createElement("li.empty", {}, "empty"));
  setChildren(getElement("stack-count"), frames.length > 0 && formatNumber(frames[0].frame.depth));
  if (selectedDepth === undefined) list.scrollTop = 0;

  const suspended = recording.suspensions.filter((suspension) => isAlive(suspension, step));
  showList("suspended", suspended, MAX_LISTED_SUSPENDED, ({ context, reason, startStep }) => {
    const item = renderContextItem(recording, step, context, [reason, recording.getStep(startStep)?.at?.[0]].join(", line "), true);
    item.classList.toggle("changed", startStep === step);
    return item;
  });
}

/**
 * Renders the first `limit` of `entries` into the list `id`, and their total count into its heading.
 * @template T
 * @param {string} id
 * @param {T[]} entries
 * @param {number} limit
 * @param {(entry: T) => HTMLElement} renderItem
 */
export function showList(id, entries, limit, renderItem) {
  const more = entries.length > limit && createElement("li.more", {}, `${formatNumber(entries.length - limit)} more`);
  setChildren(getElement(id), ...entries.slice(0, limit).map(renderItem), more, entries.length === 0 && createElement("li.empty", {}, "empty"));
  setChildren(getElement(`${id}-count`), entries.length > 0 && formatNumber(entries.length));
}

/**
 * @param {Recording} recording
 * @param {number} step
 * @param {ExecutionContext} context
 * @param {string | undefined} note
 * @param {boolean} isCompact
 */
function renderContextItem(recording, step, context, note, isCompact = false) {
  /** @type {(name: string, value: Node | string) => HTMLElement} */
  const renderField = (name, value) => createElement("div.field", {}, createElement("span.key", {}, name), value);
  const name = formatContextName(context);
  const head = createElement("div.field", {}, createElement("b", { title: name }, name), createElement("span.note", {}, note));
  const scope = recording.getBox(context.scope.at(step));
  if (isCompact) return createElement("li.card", { "data-box": scope?.id }, head);
  const thisValue = context.thisValue.at(step);
  return createElement(
    "li.card",
    {},
    head,
    scope && renderField("scope", renderReference(scope)),
    thisValue !== undefined && renderField("this", renderValue(recording, thisValue)),
    context.calling && renderField("called by", createElement("span.value", {}, formatContextName(context.calling))),
  );
}

/** @param {ExecutionContext} context */
function formatContextName({ kind, name, isIndirect }) {
  if (kind === "function") return formatCallName(name);
  return isIndirect ? "indirect eval" : getFileName(name);
}
