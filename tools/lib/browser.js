// Opens step-through pages in Chromium.

import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Browser} Browser */
/** @typedef {import("playwright-core").Page} Page */

/** Starts the browser that `CHROMIUM` names, or else the first on the PATH. */
export function launchChromium() {
  const directories = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => directories.map((directory) => path.join(directory, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error("no chromium on the PATH: install it, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], ignoreDefaultArgs: ["--hide-scrollbars"] });
}

/**
 * Opens a page at 1280x720. `problems` collects what it must never do: complain on the console,
 * throw, open a dialog, or request anything but itself.
 * @param {Browser} browser
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions & { hash?: string }} options
 */
export async function openPage(browser, file, { hash = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true, ...options });
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`exception: ${error.stack}`));
  page.on("request", (request) => request.url().split("#")[0] === url || problems.push(`request: ${request.url()}`));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  await page.goto(url + hash);
  await page.waitForSelector("body:not([aria-busy])", { state: "attached" });
  return { page, problems };
}
