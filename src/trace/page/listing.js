// Displays source text with line numbers, syntax colours and highlights. Lines are built when they become visible.

import { createElement, setChildren, scrollRangeIntoView } from "./dom.js";
import { partitionPoint } from "./timeline.js";
import { tokenize } from "./tokens.js";
/** @import { Span } from "./model.js" */

const LINES_PER_BLOCK = 60;
/** A longer line is truncated to this many characters around the revealed position. */
const MAX_LINE_LENGTH = 600;
const MAX_UNBROKEN_LENGTH = 24;
/** The maximum number of lines highlighted after the first line of a span. */
const MAX_HIGHLIGHTED_LINES = 40;
/** Bidirectional controls, which would display code in an order other than its execution order. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

export class Listing {
  node = createElement("div.listing");
  #text = "";
  #tokens;
  #lineStarts = [0];
  #describeLine;
  /** @type {HTMLElement[]} */
  #blocks = [];
  /** @type {Map<number, HTMLElement>} */
  #lines = new Map();
  /** The spans that have each class. @type {Map<string, Span[]>} */
  #highlights = new Map();
  /** For each truncated line, the offset of its first displayed character. @type {Map<number, number>} */
  #windowStarts = new Map();

  /**
   * @param {string} text
   * @param {(line: number) => { isExecuted: boolean, isGenerated?: boolean }} describeLine
   */
  constructor(text, describeLine) {
    this.#text = text.replace(/\r\n?|[\u2028\u2029]/g, "\n").replace(DIRECTION_CONTROLS, "\ufffd");
    if (!this.#text.endsWith("\n")) this.#text += "\n";
    this.#tokens = tokenize(this.#text);
    this.#describeLine = describeLine;
    for (const { index } of this.#text.matchAll(/\n/g)) this.#lineStarts.push(index + 1);

    const observer = new IntersectionObserver((entries) => {
      for (const { isIntersecting, target } of entries) if (isIntersecting) this.#buildBlock(Number(target.getAttribute("data-block")));
    });
    for (let first = 0; first < this.#lineCount; first += LINES_PER_BLOCK) {
      const lines = Math.min(LINES_PER_BLOCK, this.#lineCount - first);
      const block = createElement("div.block", { "data-block": this.#blocks.length, style: `--lines:${lines}` });
      this.#blocks.push(this.node.appendChild(block));
      observer.observe(block);
    }
    this.node.style.setProperty("--digits", String(String(this.#lineCount).length));
    this.#buildBlock(0);
  }

  get #lineCount() {
    return this.#lineStarts.length - 1;
  }

  /**
   * Applies the CSS class `name` to `spans`, and removes it from all other spans.
   * @param {string} name
   * @param {Span[]} spans
   */
  setHighlight(name, spans) {
    const changed = new Set();
    for (const [line, , endLine] of [...(this.#highlights.get(name) ?? []), ...spans]) {
      for (let lineNumber = line; lineNumber <= Math.min(endLine, line + MAX_HIGHLIGHTED_LINES); lineNumber++) changed.add(lineNumber);
    }
    this.#highlights.set(name, spans);
    for (const lineNumber of changed) this.#applyHighlights(lineNumber);
  }

  /** @param {Span | undefined} span */
  revealSpan(span) {
    const scroller = this.node.parentElement;
    if (!span || !scroller) return;
    const [lineNumber, column] = span;
    const block = Math.floor((lineNumber - 1) / LINES_PER_BLOCK);
    for (const blockIndex of [block - 1, block, block + 1]) this.#buildBlock(blockIndex);
    const line = this.#lines.get(lineNumber);
    if (!line) return;
    const windowStart = this.#windowStarts.get(lineNumber) ?? 0;
    if (column <= windowStart || column > windowStart + MAX_LINE_LENGTH * 0.9) {
      this.#windowStarts.set(lineNumber, Math.max(column - MAX_LINE_LENGTH / 4, 0));
      this.#renderLine(lineNumber);
    }
    const isTall = line.offsetHeight > scroller.clientHeight / 2;
    const part = isTall && [...line.querySelectorAll("span[data-column]")].findLast((token) => Number(token.getAttribute("data-column")) <= column);
    const { top, bottom } = (part || line).getBoundingClientRect();
    const origin = scroller.getBoundingClientRect().top - scroller.scrollTop;
    scrollRangeIntoView(scroller, top - origin, bottom - origin, scroller.clientHeight / 3);
  }

  /** @param {number} index */
  #buildBlock(index) {
    const block = this.#blocks[index];
    if (!block || block.firstChild) return;
    for (let lineNumber = index * LINES_PER_BLOCK + 1; lineNumber <= Math.min((index + 1) * LINES_PER_BLOCK, this.#lineCount); lineNumber++) {
      const { isExecuted, isGenerated } = this.#describeLine(lineNumber);
      const gutter = isExecuted
        ? createElement("button.gutter", { title: "Run to this line (with Shift: back to it)", tabindex: -1 }, String(lineNumber))
        : createElement("span.gutter", {}, String(lineNumber));
      const line = createElement(isGenerated ? "div.line.added" : "div.line", { "data-line": lineNumber }, gutter, createElement("code"));
      this.#lines.set(lineNumber, block.appendChild(line));
      this.#renderLine(lineNumber);
    }
  }

  /**
   * Creates the token elements of line `lineNumber`.
   * @param {number} lineNumber
   */
  #renderLine(lineNumber) {
    const code = this.#lines.get(lineNumber)?.querySelector("code");
    if (!code) return;
    const [lineStart, lineEnd] = [this.#lineStarts[lineNumber - 1], this.#lineStarts[lineNumber] - 1];
    const from = lineStart + (lineEnd - lineStart > MAX_LINE_LENGTH ? (this.#windowStarts.get(lineNumber) ?? 0) : 0);
    const to = Math.min(lineEnd, from + MAX_LINE_LENGTH);
    const tokenElements = [];
    for (let index = partitionPoint(this.#tokens, ({ end }) => end <= from); this.#tokens[index]?.start < to; index++) {
      const token = this.#tokens[index];
      const start = Math.max(token.start, from);
      const text = this.#text.slice(start, Math.min(token.end, to));
      const isLong = token.kind === "name" && text.length > MAX_UNBROKEN_LENGTH;
      tokenElements.push(createElement(isLong ? "span.long" : `span.${token.kind}`, { "data-column": start - lineStart + 1 }, text));
    }
    const indent = this.#text.slice(from, to).search(/[^ ]/);
    code.style.setProperty("--indent", String(Math.min(Math.max(indent, 0), 16)));
    const createEllipsis = () => createElement("span.ellipsis", { title: "The rest of this long line is left out" }, "…");
    setChildren(code, from > lineStart && createEllipsis(), ...tokenElements, to < lineEnd && createEllipsis());
    this.#applyHighlights(lineNumber);
  }

  /**
   * Updates the highlight classes of line `lineNumber`. Its token elements are reused, since one may be hovered.
   * @param {number} lineNumber
   */
  #applyHighlights(lineNumber) {
    const line = this.#lines.get(lineNumber);
    if (!line) return;
    for (const [name, spans] of this.#highlights) {
      const starting = spans.filter(([first]) => first === lineNumber);
      line.classList.toggle(`has-${name}`, starting.length > 0);
      line.classList.toggle(`in-${name}`, spans.some(([first, , last]) => first < lineNumber && lineNumber <= Math.min(last, first + MAX_HIGHLIGHTED_LINES)));
      for (const token of line.querySelectorAll("[data-column]")) {
        const start = Number(token.getAttribute("data-column"));
        const end = start + (token.textContent?.length ?? 0);
        token.classList.toggle(name, starting.some(([, column, endLine, endColumn]) => column < end && (endLine > lineNumber || start < endColumn)));
      }
    }
  }
}
