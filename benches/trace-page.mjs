// Times the step-through page of long traces in Chromium: opening it, and moving about in it.
// Each time runs until the next frame has been painted.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { launchChromium, openPage } from "../tools/lib/browser.js";
import { execute, requireArguments } from "../tools/lib/command.js";

const [unsugar] = requireArguments(process.argv.slice(2), 1, "node benches/trace-page.mjs UNSUGAR");

/** Endless programs, which the step limit cuts to length. */
const PROGRAMS = path.join(import.meta.dirname, "trace");
const LENGTHS = [10_000, 100_000];
const ROUNDS = 3;
const MOVES = 10;

/** Script that makes move number `move` in the page. */
const ACTIONS = {
  forward: `document.getElementById("forward").click()`,
  back: `document.getElementById("back").click()`,
  jump: `slider.value = (move * 0.618 % 1) * slider.max; slider.dispatchEvent(new Event("input"))`,
};

/** Runs in the page. It resolves after the frame that shows the changes made so far. */
const PAINTED = `new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`;

/**
 * @param {import("../tools/lib/browser.js").Page} page
 * @param {string} action
 * @returns {Promise<number[]>}
 */
function timeMoves(page, action) {
  return page.evaluate(`(async () => {
    const times = [];
    for (let move = 0; move < ${MOVES}; move++) {
      const start = performance.now();
      ${action};
      await ${PAINTED};
      times.push(performance.now() - start);
    }
    return times;
  })()`);
}

/** @param {number[]} times */
function formatSummary(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1].toFixed(0)} (${sorted[sorted.length - 1].toFixed(0)})`;
}

/**
 * @param {import("../tools/lib/browser.js").Browser} browser
 * @param {string} file
 * @param {number} length
 */
async function measurePage(browser, file, length) {
  /** @type {Record<string, number[]>} */
  const times = { open: [], forward: [], back: [], jump: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const { page, problems } = await openPage(browser, file, { hash: `#step=${length * 0.9}` });
    times.open.push(await page.evaluate(`${PAINTED}.then(() => performance.now())`));
    for (const [name, action] of Object.entries(ACTIONS)) times[name].push(...(await timeMoves(page, action)));
    await page.close();
    if (problems.length > 0) throw new Error(problems.join("\n"));
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, formatSummary(all)]));
}

const directory = fs.mkdtempSync(path.join(os.tmpdir(), "unsugar-page-"));
const browser = await launchChromium();
try {
  const rows = [];
  for (const program of fs.readdirSync(PROGRAMS)) {
    const [script, file] = [path.join(PROGRAMS, program), path.join(directory, "trace.html")];
    for (const length of LENGTHS) {
      fs.rmSync(file, { force: true });
      const { stderr } = execute(unsugar, ["trace", script, "--step-limit", String(length), "-o", file], "");
      if (!fs.existsSync(file)) throw new Error(stderr);
      rows.push({ program, steps: length, ...(await measurePage(browser, file, length)) });
    }
  }
  console.log("Milliseconds: the median, and in brackets the worst.");
  console.table(rows);
} finally {
  await browser.close();
  fs.rmSync(directory, { recursive: true });
}
