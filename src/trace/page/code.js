// The code panels: the source and the desugared code. While an `eval` or an imported module runs, its source text
// replaces the desugared code.

import { getElement, createElement, setChildren, getDataNumber } from "./dom.js";
import { Links } from "./links.js";
import { Listing } from "./listing.js";
/** @import { SourceLocation, Span } from "./model.js" */
/** @import { Recording } from "./recording.js" */

export class CodePanels {
  #recording;
  #links;
  #source;
  #desugared;
  /** @type {{ source: number, listing: Listing } | undefined} */
  #secondary;
  /** For each source index, the lines on which a step begins. @type {Set<number>[]} */
  #executedLines = [];

  /**
   * @param {Recording} recording
   * @param {(source: number, line: number, direction: number) => void} runToLine
   */
  constructor(recording, runToLine) {
    this.#recording = recording;
    const links = (this.#links = new Links(recording.links));
    for (const { at, source } of recording.steps) if (at) (this.#executedLines[source ?? 0] ??= new Set()).add(at[0]);
    this.#source = this.#createListing(0);
    this.#desugared = new Listing(recording.desugared, (line) => {
      const link = links.findByPrintedPosition(line, 1);
      return { isExecuted: Boolean(link && this.#executedLines[0]?.has(link.line)), isGenerated: !link };
    });
    setChildren(getElement("source"), this.#source.node);
    setChildren(getElement("desugared"), this.#desugared.node);

    /** @type {(id: string, run: (line: number, direction: number) => void) => void} */
    const addGutterListener = (id, run) =>
      getElement(id).addEventListener("click", (event) => {
        const line = getDataNumber(event, "line");
        if (line && event.target instanceof HTMLButtonElement) run(line, event.shiftKey ? -1 : 1);
      });
    addGutterListener("source", (line, direction) => runToLine(0, line, direction));
    addGutterListener("desugared", (line, direction) => runToLine(0, links.findByPrintedPosition(line, 1)?.line ?? 0, direction));
    addGutterListener("guest", (line, direction) => runToLine(this.#secondary?.source ?? 0, line, direction));
    this.#connectHoverHighlight(this.#source, (line, column) => links.findBySourcePosition(line, column));
    this.#connectHoverHighlight(this.#desugared, (line, column) => links.findByPrintedPosition(line, column));
  }

  /**
   * @param {SourceLocation} location the location to highlight
   * @param {SourceLocation[]} callers the call location of each context below it, innermost first
   */
  show({ at, source = 0 }, callers) {
    const callerSpans = callers.flatMap((caller) => (caller.at && !caller.source ? [caller.at] : []));
    const currentSpans = at && source === 0 ? [at] : [];
    const printed = currentSpans.flatMap((span) => this.#links.getPrintedSpans(span));
    getElement("guest-panel").hidden = source === 0;
    getElement("desugared-panel").hidden = source !== 0;
    this.#source.setHighlight("waiting", callerSpans.map(([line]) => [line, 1, line, 1]));
    this.#source.setHighlight("current", currentSpans);
    this.#desugared.setHighlight("current", printed);
    if (source !== 0) this.#showSecondarySource(source, at);
    this.#source.revealSpan(currentSpans[0] ?? callerSpans[0]);
    this.#desugared.revealSpan(printed[0]);
  }

  /**
   * Underlines `location`, the source range of the selected box or of the closure that retains it.
   * @param {SourceLocation | undefined} location
   * @param {boolean} shouldReveal
   */
  highlightRetainer(location, shouldReveal) {
    const spans = location?.at && !location.source ? [location.at] : [];
    this.#source.setHighlight("blamed", spans);
    if (shouldReveal) this.#source.revealSpan(spans[0]);
  }

  /**
   * @param {number} source
   * @param {Span | undefined} at
   */
  #showSecondarySource(source, at) {
    if (this.#secondary?.source !== source) {
      this.#secondary = { source, listing: this.#createListing(source) };
      setChildren(getElement("guest"), this.#secondary.listing.node);
      setChildren(getElement("guest-name"), createElement("bdi", {}, this.#recording.sources[source]?.name));
    }
    this.#secondary.listing.setHighlight("current", at ? [at] : []);
    this.#secondary.listing.revealSpan(at);
  }

  /** @param {number} source */
  #createListing(source) {
    const text = this.#recording.sources[source]?.text ?? "";
    return new Listing(text, (line) => ({ isExecuted: Boolean(this.#executedLines[source]?.has(line)) }));
  }

  /**
   * Highlights the hovered code in both listings. A click also scrolls the other listing to it.
   * @param {Listing} listing
   * @param {(line: number, column: number) => ReturnType<Links["findBySourcePosition"]>} findLink
   */
  #connectHoverHighlight(listing, findLink) {
    /** @type {ReturnType<Links["findBySourcePosition"]>} */
    let highlightedLink;
    const handlePointer = (/** @type {Event} */ event) => {
      const [line, column] = [getDataNumber(event, "line"), getDataNumber(event, "column")];
      const link = line && column ? findLink(line, column) : undefined;
      const origin = link ? [this.#links.getSourceSpan(link)] : [];
      const printed = origin.flatMap((span) => this.#links.getPrintedSpans(span));
      if (link !== highlightedLink) {
        highlightedLink = link;
        this.#source.setHighlight("linked", origin);
        this.#desugared.setHighlight("linked", printed);
      }
      if (event.type !== "pointerdown") return;
      if (listing === this.#source) this.#desugared.revealSpan(printed[0]);
      else this.#source.revealSpan(origin[0]);
    };
    for (const type of ["pointermove", "pointerleave", "pointerdown"]) listing.node.addEventListener(type, handlePointer);
  }
}
