// Values that change from step to step, readable at any step without replaying the ones before.

/** @template T */
export class Timeline {
  /** @type {number[]} */
  steps;
  /** @type {T[]} */
  values;

  /**
   * @param {number} step
   * @param {T} value
   */
  constructor(step, value) {
    this.steps = [step];
    this.values = [value];
  }

  /**
   * @param {number} step no earlier than any set before
   * @param {T} value
   */
  set(step, value) {
    this.steps.push(step);
    this.values.push(value);
  }

  /**
   * @param {number} step
   * @returns {T | undefined}
   */
  at(step) {
    return this.values[this.#countUpTo(step) - 1];
  }

  /** @param {number} step */
  changesAt(step) {
    return this.steps[this.#countUpTo(step) - 1] === step;
  }

  /** @param {number} step */
  #countUpTo(step) {
    return partitionPoint(this.steps, (changed) => changed <= step);
  }
}

/**
 * Returns the number of leading `items` that satisfy `isBefore`. `items` must be partitioned by that predicate.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} isBefore
 */
export function partitionPoint(items, isBefore) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
