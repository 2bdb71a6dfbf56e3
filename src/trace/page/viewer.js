// The view state: the current step and the selection. Every panel is rendered from these alone.

import { CodePanels } from "./code.js";
import { Diagram } from "./diagram.js";
import { getElement, setChildren, renderSentence } from "./dom.js";
import { hideInspector, inspectBox, listRetained } from "./inspector.js";
import { findRetainingClosure, findRetainingPath } from "./liveness.js";
import { isAlive } from "./model.js";
import { findStepOnLine } from "./navigation.js";
import { OutputPanel } from "./output.js";
import { distributePanelHeights, showQueues } from "./queues.js";
import { showScope } from "./scope.js";
import { getFramesAt, showStack } from "./stack.js";
/** @import { Box } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/** Dispatches a `change` event after each render. */
export class Viewer extends EventTarget {
  step = 1;
  /** @type {Box | undefined} */
  selected;
  /** The depth of the stack frame that the user selected. @type {number | undefined} */
  #selectedDepth;
  #isSummaryClosed = false;
  #code;
  #output;

  /** @param {Recording} recording */
  constructor(recording) {
    super();
    this.recording = recording;
    distributePanelHeights(recording);
    this.diagram = new Diagram(recording);
    this.#output = new OutputPanel(recording);
    this.#code = new CodePanels(recording, (source, line, direction) => {
      this.goToStep(findStepOnLine(recording, this.step, direction, source, line) ?? this.step);
    });
  }

  /** @param {number} step clamped to the range of the trace */
  goToStep(step) {
    this.step = Math.min(Math.max(Math.trunc(step) || 1, 1), this.recording.steps.length);
    this.#selectedDepth = undefined;
    this.#isSummaryClosed = false;
    this.#renderPanels(this.recording.getStep(this.step).subject);
  }

  /** @param {number | undefined} id */
  selectBox(id) {
    this.#isSummaryClosed = id === undefined && !this.selected;
    this.selected = this.recording.getBox(id);
    this.#renderPanels(this.selected);
  }

  /** @param {number} depth */
  selectFrame(depth) {
    this.#selectedDepth = depth;
    this.#renderPanels(undefined);
  }

  /** @param {Box | undefined} subject the box that must be in view */
  #renderPanels(subject) {
    const { recording, step, selected } = this;
    const current = recording.getStep(step);
    setChildren(getElement("sentence"), renderSentence(current.text));
    getElement("sentence").title = current.text;
    setChildren(getElement("kind"), current.kind);
    getElement("kind").dataset.kind = current.kind === "end" && recording.end.reason !== "finished" ? "throw" : current.kind;

    const frames = getFramesAt(recording, step);
    const frameIndex = Math.max(frames.findIndex(({ frame }) => frame.depth === this.#selectedDepth), 0);
    const chain = recording.getScopeChain(frames[frameIndex]?.frame.context.scope.at(step));
    showStack(recording, step, frames, this.#selectedDepth);
    showQueues(recording, step);
    const lookups = recording.getLookups(step);
    showScope(recording, chain, lookups, frames.length > 0);

    const path = selected && isAlive(selected, step) ? findRetainingPath(recording, selected, step) : undefined;
    if (selected) inspectBox(recording, selected, step, path);
    else if (step === recording.steps.length && recording.retained.length > 0 && !this.#isSummaryClosed) listRetained(recording);
    else hideInspector();

    this.#output.show(step);
    this.#code.show(frames[frameIndex]?.location ?? current, frames.slice(frameIndex + 1).map(({ location }) => location ?? {}));
    const isSubjectSelected = selected !== undefined && subject === selected;
    this.#code.highlightRetainer(findRetainingClosure(path?.nodes ?? [], step)?.box ?? selected, isSubjectSelected);
    const boxesToReveal = isSubjectSelected ? [selected] : [chain[0], subject];
    this.diagram.show({ step, chain, lookups, selected, path: path?.nodes ?? [] }, boxesToReveal);
    this.dispatchEvent(new Event("change"));
  }
}
