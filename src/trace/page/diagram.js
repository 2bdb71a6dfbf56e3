// The environments and the heap as boxes and arrows. Only what is near the view is drawn.

import { Grid, routeArrow } from "./arrows.js";
import { getRenderKey, renderBox, createBoxView } from "./boxes.js";
import { getElement, setChildren, scrollRangeIntoView } from "./dom.js";
import { BOX_GAP, BoxIndex, getBoxHeight, layOutBoxes } from "./layout.js";
import { ENVIRONMENT_KEY, GLOBAL_LEXICAL, OUTER_KEY, isAlive, isVisible } from "./model.js";
/** @import { BoxView } from "./boxes.js" */
/** @import { PathNode } from "./liveness.js" */
/** @import { Box, Lookup } from "./model.js" */
/** @import { Recording } from "./recording.js" */

/** How far beyond the view boxes are drawn, in pixels before zooming. */
const OVERDRAW = 200;
/** The margin above the first box. Must match diagram.css. */
const TOP_MARGIN = 10;

/**
 * @typedef {object} Scene
 * @property {number} step
 * @property {Box[]} chain the scope chain in use
 * @property {Lookup[]} lookups
 * @property {Box} [selected]
 * @property {PathNode[]} path the retaining path of the selected box
 */

export class Diagram {
  #recording;
  #columnCount;
  #index;
  #scroller = getElement("diagram");
  #canvas = getElement("canvas");
  #zoom = 1;
  #scale = 1;
  #grid = new Grid(0, 1);
  /** @type {Scene} */
  #scene = { step: 1, chain: [], lookups: [], path: [] };
  /** @type {Map<Box, { view: BoxView, renderKey: string, node: HTMLElement }>} */
  #drawn = new Map();
  /** The environments of suspended calls. @type {Set<Box | undefined>} */
  #suspendedEnvironments = new Set();
  #drawnScrollTop = 0;
  /** @type {[number, number]} */
  #drawnRange = [0, 0];
  /** @type {number[]} */
  #hoveredIds = [];

  /** @param {Recording} recording */
  constructor(recording) {
    this.#recording = recording;
    this.#columnCount = layOutBoxes(recording);
    this.#index = new BoxIndex(recording.boxes);
    this.#measureGrid();
    this.#scroller.addEventListener("scroll", () => this.#scroller.scrollTop !== this.#drawnScrollTop && this.#drawBoxes());
    new ResizeObserver(() => this.zoomBy(1)).observe(this.#scroller);
  }

  /**
   * @param {Scene} scene
   * @param {(Box | undefined)[]} boxesToReveal the boxes to bring into view, the most important last
   */
  show(scene, boxesToReveal) {
    this.#scene = scene;
    const suspended = this.#recording.suspensions.filter((suspension) => isAlive(suspension, scene.step));
    const chains = suspended.map(({ context }) => this.#recording.getScopeChain(context.scope.at(scene.step)));
    this.#suspendedEnvironments = new Set(chains.map((chain) => chain.find(({ kind }) => kind === "function" || kind === "module")));
    this.#fitHeight();
    for (const box of boxesToReveal) {
      if (!box || !isVisible(box, scene.step)) continue;
      const top = (box.top + TOP_MARGIN) * this.#scale;
      scrollRangeIntoView(this.#scroller, top, top + getBoxHeight(box) * this.#scale, 60);
    }
    this.#drawBoxes();
  }

  /**
   * Highlights the boxes in `ids` and their arrows.
   * @param {number[]} ids
   */
  setHoveredBoxes(ids) {
    if (String(ids) === String(this.#hoveredIds)) return;
    this.#hoveredIds = ids;
    this.#drawArrowsAndHighlights();
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const top = this.#scroller.scrollTop / this.#scale;
    this.#zoom = Math.min(Math.max(this.#zoom * factor, 0.4), 2);
    this.#measureGrid();
    this.#fitHeight();
    this.#scroller.scrollTop = top * this.#scale;
    this.#drawBoxes();
  }

  #measureGrid() {
    this.#scale = (this.#zoom * parseFloat(getComputedStyle(document.documentElement).fontSize)) / 16;
    const grid = (this.#grid = new Grid(Math.floor(this.#scroller.clientWidth / this.#scale), this.#columnCount));
    const { style } = getElement("memory-panel");
    style.setProperty("--scale", String(this.#scale));
    style.setProperty("--canvas-width", `${grid.width}px`);
    for (let column = 0; column < this.#columnCount; column++) {
      style.setProperty(`--column-${column}`, `${grid.getLeft(column)}px`);
      style.setProperty(`--width-${column}`, `${grid.getRight(column) - grid.getLeft(column)}px`);
    }
  }

  /** Sets the scrollable height, without shrinking it so far that the browser would change the scroll position. */
  #fitHeight() {
    const contentHeight = (TOP_MARGIN + this.#index.getBottom(this.#scene.step) + BOX_GAP) * this.#scale;
    const { scrollTop, clientHeight } = this.#scroller;
    const keepsScrollPosition = contentHeight > clientHeight && scrollTop < contentHeight - clientHeight / 2;
    getElement("extent").style.height = `${Math.max(contentHeight, keepsScrollPosition ? scrollTop + clientHeight : 0)}px`;
  }

  #drawBoxes() {
    const { scrollTop, clientHeight } = this.#scroller;
    this.#drawnScrollTop = scrollTop;
    this.#drawnRange = [scrollTop / this.#scale - OVERDRAW, (scrollTop + clientHeight) / this.#scale + OVERDRAW];
    const nearbyBoxes = this.#index.findInRange(this.#scene.step, ...this.#drawnRange);
    for (const [box, { node }] of this.#drawn) {
      if (nearbyBoxes.has(box)) continue;
      node.remove();
      this.#drawn.delete(box);
    }
    for (const box of nearbyBoxes) {
      const view = createBoxView(box, this.#scene.step, this.#scene.lookups, this.#suspendedEnvironments.has(box));
      const renderKey = getRenderKey(view);
      const previous = this.#drawn.get(box);
      const node = previous?.renderKey === renderKey ? previous.node : this.#canvas.appendChild(renderBox(this.#recording, view));
      if (node !== previous?.node) previous?.node.remove();
      this.#drawn.set(box, { view, renderKey, node });
    }
    this.#drawArrowsAndHighlights();
  }

  /** Draws the arrows, and updates the highlight classes of the rendered boxes. */
  #drawArrowsAndHighlights() {
    const { chain, selected, path } = this.#scene;
    const pathRows = new Map(path.map(({ box, via }) => [box, via]));
    const middleBoxes = [...this.#drawn.keys()].filter((box) => box.column === 1);
    const isHovered = (/** @type {Box} */ box) => this.#hoveredIds.includes(box.id);
    /** @type {SVGElement[][]} */
    const [normalArrows, highlightedArrows] = [[], []];
    for (const [box, { view, node }] of this.#drawn) {
      node.classList.toggle("in-scope", chain.includes(box));
      node.classList.toggle("selected", box === selected);
      node.classList.toggle("on-path", pathRows.has(box));
      node.classList.toggle("pointed", isHovered(box));
      view.rows.forEach(({ row, value, status, changed }, index) => {
        const target = this.#recording.getBox(value);
        if (!target || status === "freed" || !isVisible(target, this.#scene.step)) return;
        let kind = target.isEnvironment ? "to-scope" : "to-object";
        if (pathRows.get(box) === row) kind = "on-path";
        else if (isHovered(box) || (isHovered(target) && this.#hoveredIds.length === 1)) kind = "pointed";
        else if (view.state === "garbage") kind = "garbage";
        else if (changed) kind = "changed";
        else if (row.key === OUTER_KEY && chain.includes(box)) kind = "in-scope";
        // Every top-level function has this reference, and drawing them all would obscure the other closures.
        else if (target.id <= GLOBAL_LEXICAL && row.key === ENVIRONMENT_KEY) return;
        const arrow = document.createElementNS("http://www.w3.org/2000/svg", "path");
        arrow.setAttribute("d", routeArrow(this.#grid, box, index, target, middleBoxes, this.#drawnRange));
        arrow.setAttribute("class", kind);
        (kind.startsWith("to-") || kind === "garbage" ? normalArrows : highlightedArrows).push(arrow);
      });
    }
    setChildren(getElement("arrows"), ...normalArrows, ...highlightedArrows);
  }
}
