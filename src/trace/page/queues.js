// The microtask queue and the timers, each with the next to run first.

import { getElement, createElement, setChildren, formatNumber, renderSentence } from "./dom.js";
import { isAlive } from "./model.js";
import { showList } from "./stack.js";
import { partitionPoint } from "./timeline.js";
import { renderReference } from "./values.js";
/** @import { Lifetime, Task } from "./model.js" */
/** @import { Recording } from "./recording.js" */

const MAX_LISTED_TASKS = 30;

/**
 * Sizes the panels of the stack column by their peak item counts, and hides those that are always empty. The sizes are
 * the same at every step.
 * @param {Recording} recording
 */
export function distributePanelHeights({ steps, suspensions, tasks }) {
  const depth = steps.reduce((deepest, { stack }) => Math.max(deepest, stack?.depth ?? 0), 1);
  const countPeakTasks = (/** @type {string} */ queue) => countPeakConcurrent(tasks.filter((task) => task.queue === queue));
  const lines = { stack: 2.5 * depth, suspended: countPeakConcurrent(suspensions), microtasks: 1.4 * countPeakTasks("microtask"), timers: countPeakTasks("timer") };
  for (const [name, count] of Object.entries(lines)) {
    getElement(`${name}-panel`).hidden = count === 0;
    getElement(`${name}-panel`).style.flexGrow = String(1.5 + Math.min(count, name === "stack" ? 15 : 10));
  }
}

/** @param {Lifetime[]} entries sorted by `startStep` */
function countPeakConcurrent(entries) {
  const endSteps = entries.map(({ endStep }) => endStep).sort((a, b) => a - b);
  return entries.reduce((peak, { startStep }, index) => Math.max(peak, index + 1 - partitionPoint(endSteps, (endStep) => endStep < startStep)), 0);
}

/**
 * @param {Recording} recording
 * @param {number} step
 */
export function showQueues(recording, step) {
  const pendingTasks = recording.tasks.filter((task) => isAlive(task, step));
  const renderTask = (/** @type {Task} */ { label, due, holds, startStep }) => {
    const callback = recording.getBox(holds[0]);
    const description = label.startsWith("call ") && callback?.kind === "function" ? renderReference(callback) : renderSentence(label);
    const text = createElement("div.field", {}, description, due !== undefined && createElement("span.note", {}, `${formatNumber(due)} ms`));
    return createElement(startStep === step ? "li.card.changed" : "li.card", { "data-box": holds[0], title: label }, text);
  };
  const timers = pendingTasks.filter((task) => task.queue === "timer").sort((a, b) => (a.due ?? 0) - (b.due ?? 0));
  showList("microtasks", pendingTasks.filter((task) => task.queue === "microtask"), MAX_LISTED_TASKS, renderTask);
  showList("timers", timers, MAX_LISTED_TASKS, renderTask);
  setChildren(getElement("clock"), `now ${formatNumber(recording.clock.at(step) ?? 0)} ms`);
}
