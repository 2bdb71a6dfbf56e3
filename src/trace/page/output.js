// The console.

import { getElement, createElement, setChildren, formatNumber } from "./dom.js";
import { partitionPoint } from "./timeline.js";
/** @import { Output } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/** The number of most recent entries displayed until the user requests earlier ones. */
const ENTRIES_PER_PAGE = 100;
const MAX_ENTRY_LENGTH = 5000;

export class OutputPanel {
  #outputs;
  #node = getElement("console");
  #showEarlierButton = createElement("button.more");
  /** The entries in the panel, by their index in the outputs. @type {Map<number, HTMLElement>} */
  #entries = new Map();
  #first = 0;
  #count = 0;

  /** @param {Recording} recording */
  constructor(recording) {
    this.#outputs = recording.outputs;
    getElement("console-panel").classList.toggle("unused", recording.outputs.length === 0);
    this.#node.append(this.#showEarlierButton);
    this.#showEarlierButton.addEventListener("click", () => this.#showEntries(this.#first - 10 * ENTRIES_PER_PAGE, this.#count));
    this.#showEntries(0, 0);
  }

  /** @param {number} step */
  show(step) {
    const count = partitionPoint(this.#outputs, (output) => output.step <= step);
    const changed = count !== this.#count;
    if (changed) this.#showEntries(count - ENTRIES_PER_PAGE, count);
    for (const [index, entry] of this.#entries) entry.classList.toggle("changed", this.#outputs[index].step === step);
    if (changed) this.#node.scrollTop = this.#node.scrollHeight;
  }

  /**
   * @param {number} first
   * @param {number} count
   */
  #showEntries(first, count) {
    [this.#first, this.#count] = [Math.max(first, 0), count];
    for (const [index, entry] of this.#entries) {
      if (index >= this.#first && index < count) continue;
      entry.remove();
      this.#entries.delete(index);
    }
    let previous = this.#showEarlierButton;
    for (let index = this.#first; index < count; index++) {
      const entry = this.#entries.get(index) ?? renderOutputEntry(this.#outputs[index]);
      if (!entry.parentNode) previous.after(entry);
      this.#entries.set(index, (previous = entry));
    }
    this.#showEarlierButton.hidden = this.#first === 0;
    setChildren(this.#showEarlierButton, `Show earlier output (${formatNumber(this.#first)} more)`);
  }
}

/** @param {Output} output */
function renderOutputEntry({ step, text, stream }) {
  const omittedLength = text.length - MAX_ENTRY_LENGTH;
  const displayedText = omittedLength > 0 ? `${text.slice(0, MAX_ENTRY_LENGTH)}… ${formatNumber(omittedLength)} more characters` : text;
  return createElement(stream === "stderr" ? "pre.stderr" : "pre", { "data-step": step, title: `Go to step ${formatNumber(step)}` }, displayedText);
}
