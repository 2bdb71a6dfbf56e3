// Maps positions between the source and the desugared code.

import { partitionPoint } from "./timeline.js";
/** @import { Span } from "./model.js" */

/** A span of one desugared line, and the source position that it maps to. */
/** @typedef {{ line: number, column: number, printed: Span }} Link */

export class Links {
  /** @type {Link[]} */
  #byPrinted;
  /** @type {Link[]} */
  #bySource;

  /** @param {number[][]} links the `links` field of the trace header */
  constructor(links) {
    this.#byPrinted = links.map(([line, column, printedLine, printedColumn], index) => {
      const next = links[index + 1];
      return { line, column, printed: [printedLine, printedColumn, printedLine, next?.[2] === printedLine ? next[3] : Infinity] };
    });
    this.#bySource = [...this.#byPrinted].sort((a, b) => a.line - b.line || a.column - b.column);
    // Generated code may follow on the same line, so limit each link to its source length plus one.
    for (const link of this.#byPrinted) {
      link.printed[3] = Math.min(link.printed[3], link.printed[1] + this.getSourceSpan(link)[3] - link.column + 1);
    }
  }

  /**
   * Returns the desugared spans for the first line of the source range `span`.
   * @param {Span} span
   */
  getPrintedSpans([line, column, endLine, endColumn]) {
    const found = this.#bySource.slice(this.#countBefore(line, column), this.#countBefore(line, endLine > line ? Infinity : endColumn));
    return found.slice(0, 200).map((link) => link.printed);
  }

  /**
   * Returns the link that covers `line` and `column` in the source.
   * @param {number} line
   * @param {number} column
   */
  findBySourcePosition(line, column) {
    const count = this.#countBefore(line, column + 1);
    return [this.#bySource[count - 1], this.#bySource[count]].find((link) => link?.line === line);
  }

  /**
   * Returns the link that covers `line` and `column` in the desugared code.
   * @param {number} line
   * @param {number} column
   */
  findByPrintedPosition(line, column) {
    const count = partitionPoint(this.#byPrinted, ({ printed }) => (printed[0] - line || printed[1] - column) <= 0);
    return [this.#byPrinted[count - 1], this.#byPrinted[count]].find((link) => link?.printed[0] === line);
  }

  /**
   * Returns the source span from `link` to the next link on its line.
   * @param {Link} link
   * @returns {Span}
   */
  getSourceSpan({ line, column }) {
    const next = this.#bySource[this.#countBefore(line, column + 1)];
    return [line, column, line, next?.line === line ? next.column : Infinity];
  }

  /**
   * @param {number} line
   * @param {number} column
   */
  #countBefore(line, column) {
    return partitionPoint(this.#bySource, (link) => (link.line - line || link.column - column) < 0);
  }
}
