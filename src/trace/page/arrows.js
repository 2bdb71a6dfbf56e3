// Routes arrows between boxes. They run in the gutters, and cross a column only between its boxes.

import { BOX_GAP, HEAD_HEIGHT, ROW_HEIGHT, getBoxHeight } from "./layout.js";
/** @import { Box } from "./model.js" */

const SIDE_GUTTER = 26;
const INNER_GUTTER = 34;
const MAX_OFFSCREEN_DISTANCE = 500;
const MIN_BOX_WIDTH = 140;
const MAX_BOX_WIDTH = 260;
/** The extra width of environment boxes, whose headers include a status tag. */
const ENVIRONMENT_EXTRA_WIDTH = 24;

/** The x coordinates of the columns in a diagram of a given width. */
export class Grid {
  /**
   * @param {number} width
   * @param {number} columnCount
   */
  constructor(width, columnCount) {
    const fixedWidth = ENVIRONMENT_EXTRA_WIDTH + 2 * SIDE_GUTTER + (columnCount - 1) * INNER_GUTTER;
    this.boxWidth = Math.floor(Math.min(Math.max((width - fixedWidth) / columnCount, MIN_BOX_WIDTH), MAX_BOX_WIDTH));
    this.width = Math.max(width, fixedWidth + columnCount * this.boxWidth);
    this.gutter = Math.min(INNER_GUTTER + (this.width - fixedWidth - columnCount * this.boxWidth) / columnCount, 90);
  }

  /** @param {number} column */
  getLeft(column) {
    return column === 0 ? SIDE_GUTTER : this.getRight(column) - this.boxWidth;
  }

  /** @param {number} column */
  getRight(column) {
    return SIDE_GUTTER + ENVIRONMENT_EXTRA_WIDTH + this.boxWidth + column * (this.boxWidth + this.gutter);
  }
}

/**
 * Returns the SVG path of an arrow from row `rowIndex` of `from` to the header of `to`.
 * @param {Grid} grid
 * @param {Box} from
 * @param {number} rowIndex
 * @param {Box} to
 * @param {Box[]} middleBoxes the boxes of column 1
 * @param {[number, number]} renderedRange the range of y coordinates that is rendered
 */
export function routeArrow(grid, from, rowIndex, to, middleBoxes, [top, bottom]) {
  const startY = from.top + 1 + HEAD_HEIGHT + (rowIndex + 0.5) * ROW_HEIGHT;
  // Clamped because browsers compute every dash of a line, including those outside the viewport.
  const endY = Math.min(Math.max(to.top + 1 + HEAD_HEIGHT / 2, top - MAX_OFFSCREEN_DISTANCE), bottom + MAX_OFFSCREEN_DISTANCE);
  if (from.column === to.column) {
    const [edge, outward] = from.column === 0 ? [grid.getLeft(0), -1] : [grid.getRight(from.column), 1];
    return drawBracket(edge, outward * (13 + (to.id % 3) * 4), startY, endY);
  }
  const rightward = from.column < to.column;
  const getExitX = (/** @type {number} */ column) => (rightward ? grid.getRight(column) : grid.getLeft(column));
  const getEntryX = (/** @type {number} */ column) => (rightward ? grid.getLeft(column) : grid.getRight(column));
  const start = `M${getExitX(from.column)} ${startY}`;
  if (from.column === 1 || to.column === 1) return start + drawCurve(getExitX(from.column), startY, getEntryX(to.column), endY, true);
  const y = findGapY(middleBoxes, rightward ? startY : endY) + ((from.id + to.id) % 3) * 2.5 - 2.5;
  return `${start}${drawCurve(getExitX(from.column), startY, getEntryX(1), y, false)}H${getExitX(1)}${drawCurve(getExitX(1), y, getEntryX(to.column), endY, true)}`;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} endX
 * @param {number} endY
 * @param {boolean} hasArrowhead whether the curve ends in a horizontal segment for an arrowhead
 */
function drawCurve(x, y, endX, endY, hasArrowhead) {
  const bendEnd = hasArrowhead ? endX - Math.sign(endX - x) * 6 : endX;
  const middleX = (x + bendEnd) / 2;
  return `C${middleX} ${y} ${middleX} ${endY} ${bendEnd} ${endY}H${endX}`;
}

/**
 * Returns a path that leaves x = `edge` at `startY`, runs vertically at `edge + offset`, and returns at `endY`.
 * @param {number} edge
 * @param {number} offset
 * @param {number} startY
 * @param {number} endY
 */
function drawBracket(edge, offset, startY, endY) {
  const [verticalX, dx, dy] = [edge + offset, Math.sign(offset) * 6, Math.sign(endY - startY) * 6];
  return `M${edge} ${startY}H${verticalX - dx}q${dx} 0 ${dx} ${dy}V${endY - dy}q0 ${dy} ${-dx} ${dy}H${edge}`;
}

/**
 * Returns the y coordinate nearest to `y` that intersects none of `boxes`.
 * @param {Box[]} boxes
 * @param {number} y
 */
function findGapY(boxes, y) {
  for (const box of boxes) {
    const [above, below] = [box.top - BOX_GAP / 2, box.top + getBoxHeight(box) + BOX_GAP / 2];
    if (above < y && y < below) return y - above < below - y ? above : below;
  }
  return y;
}
