// Assigns each box a fixed position for its whole lifetime, sized for its maximum row count. The complete trace is
// known in advance, so boxes never move and the layout of a step is independent of navigation order.
//
// Column 0 contains environments, column 1 mostly objects referenced by variables, and column 2 mostly objects
// referenced by other objects.

import { GARBAGE_VISIBLE_STEPS, NEVER } from "./model.js";
import { partitionPoint } from "./timeline.js";
/** @import { Box } from "./model.js" */
/** @import { Recording } from "./recording.js" */

// In pixels before zooming. diagram.css has the same heights.
export const HEAD_HEIGHT = 21;
export const ROW_HEIGHT = 18;
export const BOX_GAP = 11;

/** The cost of the non-preferred heap column, in pixels of distance from the referrer. */
const COLUMN_SWITCH_COST = 220;
/** The maximum distance of a box above the row that references it. */
const MAX_UPWARD_OFFSET = 90;
/** The approximate diagram height that a small screen displays without scrolling. */
const INITIAL_VIEWPORT_HEIGHT = 540;
/** Bounds on the position search, which keep layout time linear. */
const MAX_FREE_RANGES_SEARCHED = 64;
const MAX_REFERRER_DEPTH = 64;

/** @param {Box} box */
export function getRowLimit(box) {
  if (box.isEnvironment) return 20;
  return box.maxRowCount > 12 ? 7 : 12;
}

/**
 * @param {Box} box
 * @param {number} rows
 */
export function getBoxHeight(box, rows = box.maxRowCount) {
  return HEAD_HEIGHT + Math.min(rows, getRowLimit(box)) * ROW_HEIGHT + 2;
}

/**
 * Sets `column` and `top` of every box, and returns the number of columns.
 * @param {Recording} recording
 */
export function layOutBoxes(recording) {
  const columns = [new Column(), new Column(), new Column()];
  const referrers = findFirstReferrers(recording);
  /** @type {Map<string, Box>} */
  const latestEnvironmentByScope = new Map();
  let columnCount = 2;

  /** @type {(box: Box, depth: number) => void} */
  const placeBox = (box, depth) => {
    if (box.column >= 0) return;
    const height = getBoxHeight(box) + BOX_GAP;
    if (box.isEnvironment) {
      box.column = 0;
      const scopeKey = `${box.kind} ${box.source} ${box.at}`;
      box.top = findEnvironmentTop(columns[0], box, latestEnvironmentByScope.get(scopeKey));
      latestEnvironmentByScope.set(scopeKey, box);
    } else {
      const referrer = referrers[box.id];
      if (referrer?.box.startStep === box.startStep && depth < MAX_REFERRER_DEPTH) placeBox(referrer.box, depth + 1);
      if (box.column >= 0) return;
      const scope = recording.getBox(recording.getStep(box.startStep)?.stack?.context.scope.at(box.startStep));
      const referrerY = referrer && referrer.box.column >= 0 ? referrer.box.top + getBoxHeight(referrer.box, referrer.row) : scope?.top;
      Object.assign(box, findBestPosition(columns, height, referrerY ?? 0, !referrer || referrer.box.isEnvironment ? 1 : 2));
    }
    columns[box.column].allocateRange(box.top, box.top + height);
    columnCount = Math.max(columnCount, box.column + 1);
  };

  const collectedBoxes = recording.boxes.filter((box) => box.endStep < NEVER).sort((a, b) => a.endStep - b.endStep);
  let releasedCount = 0;
  for (const box of recording.boxes) {
    for (; releasedCount < collectedBoxes.length && collectedBoxes[releasedCount].endStep + GARBAGE_VISIBLE_STEPS <= box.startStep; releasedCount++) {
      const garbage = collectedBoxes[releasedCount];
      columns[garbage.column].releaseRange(garbage.top, garbage.top + getBoxHeight(garbage) + BOX_GAP);
    }
    placeBox(box, 0);
  }
  return columnCount;
}

/**
 * Returns the topmost free y coordinate for `box`, or one below `previous` to keep iterations and calls in order.
 * @param {Column} column
 * @param {Box} box
 * @param {Box | undefined} previous the most recent environment of the same scope
 */
function findEnvironmentTop(column, box, previous) {
  const height = getBoxHeight(box) + BOX_GAP;
  const highest = column.findFreeTop(0, height);
  const keepsOrder = previous && previous.endStep > box.startStep + GARBAGE_VISIBLE_STEPS && previous.top < highest + INITIAL_VIEWPORT_HEIGHT;
  return keepsOrder ? column.findFreeTop(previous.top, height) : highest;
}

/**
 * @param {Column[]} columns
 * @param {number} height
 * @param {number} referrerY the y coordinate of the row that references the box
 * @param {number} preferredColumn
 */
function findBestPosition(columns, height, referrerY, preferredColumn) {
  const isReferrerInView = referrerY < INITIAL_VIEWPORT_HEIGHT;
  const candidates = [1, 2].flatMap((column) =>
    [Math.max(referrerY - MAX_UPWARD_OFFSET, 0), 0].map((from) => {
      const top = columns[column].findFreeTop(from, height);
      const outOfView = isReferrerInView && top + height > INITIAL_VIEWPORT_HEIGHT;
      return { column, top, cost: Math.abs(top - referrerY) + (column === preferredColumn ? 0 : COLUMN_SWITCH_COST) + (outOfView ? INITIAL_VIEWPORT_HEIGHT : 0) };
    }),
  );
  const { column, top } = candidates.reduce((best, candidate) => (candidate.cost < best.cost ? candidate : best));
  return { column, top };
}

/**
 * Returns, indexed by box id, the first row that references each object.
 * @param {Recording} recording
 */
function findFirstReferrers(recording) {
  /** @type {({ box: Box, row: number, step: number } | undefined)[]} */
  const referrers = new Array(recording.boxesById.length);
  for (const box of recording.boxes) {
    box.rows.forEach(({ values: { steps, values } }, row) => {
      values.forEach((value, index) => {
        if (typeof value !== "number" || value === box.id) return;
        if (steps[index] < (referrers[value]?.step ?? NEVER)) referrers[value] = { box, row, step: steps[index] };
      });
    });
  }
  return referrers;
}

/** Finds boxes by step and y coordinate. Parallel typed arrays keep a linear scan fast for 100,000 boxes. */
export class BoxIndex {
  #boxes;
  #startSteps;
  #removalSteps;
  #tops;
  #bottoms;

  /** @param {Box[]} boxes laid out, in creation order */
  constructor(boxes) {
    const toInt32Array = (/** @type {(box: Box) => number} */ getField) => Int32Array.from(boxes.map(getField));
    this.#boxes = boxes;
    this.#startSteps = toInt32Array((box) => box.startStep);
    this.#removalSteps = toInt32Array((box) => box.endStep + GARBAGE_VISIBLE_STEPS);
    this.#tops = toInt32Array((box) => box.top);
    this.#bottoms = toInt32Array((box) => box.top + getBoxHeight(box));
  }

  /**
   * Returns the boxes that are visible at `step` and intersect the y range from `top` to `bottom`.
   * @param {number} step
   * @param {number} top
   * @param {number} bottom
   */
  findInRange(step, top, bottom) {
    /** @type {Set<Box>} */
    const found = new Set();
    for (let index = 0; index < this.#startSteps.length && this.#startSteps[index] <= step; index++) {
      if (step < this.#removalSteps[index] && this.#tops[index] < bottom && this.#bottoms[index] > top) found.add(this.#boxes[index]);
    }
    return found;
  }

  /**
   * Returns the largest bottom coordinate among the boxes visible at `step`.
   * @param {number} step
   */
  getBottom(step) {
    let maxBottom = 0;
    for (let index = 0; index < this.#startSteps.length && this.#startSteps[index] <= step; index++) {
      if (step < this.#removalSteps[index]) maxBottom = Math.max(maxBottom, this.#bottoms[index]);
    }
    return maxBottom;
  }
}

/** A first-fit allocator for the y ranges of a column. The free ranges are sorted, and the last is unbounded. */
class Column {
  #freeRanges = [{ top: 0, bottom: Infinity }];

  /**
   * @param {number} from
   * @param {number} height
   */
  findFreeTop(from, height) {
    const first = this.#findRangeIndex(from);
    for (const range of this.#freeRanges.slice(first, first + MAX_FREE_RANGES_SEARCHED)) {
      const top = Math.max(range.top, from);
      if (top + height <= range.bottom) return top;
    }
    return this.#freeRanges[this.#freeRanges.length - 1].top;
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  allocateRange(top, bottom) {
    const index = this.#findRangeIndex(top);
    const range = this.#freeRanges[index];
    const remainders = [{ top: range.top, bottom: top }, { top: bottom, bottom: range.bottom }];
    this.#freeRanges.splice(index, 1, ...remainders.filter((remainder) => remainder.top < remainder.bottom));
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  releaseRange(top, bottom) {
    const next = this.#findRangeIndex(top);
    const above = this.#freeRanges[next - 1]?.bottom === top ? this.#freeRanges[next - 1] : undefined;
    const below = this.#freeRanges[next].top === bottom ? this.#freeRanges[next] : undefined;
    const merged = { top: above?.top ?? top, bottom: below?.bottom ?? bottom };
    this.#freeRanges.splice(above ? next - 1 : next, (above ? 1 : 0) + (below ? 1 : 0), merged);
  }

  /**
   * Returns the index of the first free range that ends below `y`.
   * @param {number} y
   */
  #findRangeIndex(y) {
    return partitionPoint(this.#freeRanges, (range) => range.bottom <= y);
  }
}
