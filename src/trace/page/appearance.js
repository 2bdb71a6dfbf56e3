// The theme, the size of the text and the width of the code.

import { getElement } from "./dom.js";

const TEXT_SIZES = [0.8, 0.9, 1, 1.1, 1.25, 1.4];
let textSize = TEXT_SIZES.indexOf(1);

export function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

/** @param {number} direction */
export function changeTextSize(direction) {
  textSize = Math.min(Math.max(textSize + direction, 0), TEXT_SIZES.length - 1);
  document.documentElement.style.setProperty("--text-size", String(TEXT_SIZES[textSize]));
}

/** Lets the user drag the edge of the code panels. */
export function connectSplitter() {
  const splitter = getElement("splitter");
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove", ({ pointerId, clientX }) => {
    if (!splitter.hasPointerCapture(pointerId)) return;
    getElement("panels").style.setProperty("--code-width", `${Math.min(Math.max((100 * clientX) / innerWidth, 15), 70)}%`);
  });
}

/** Makes a click on a panel's heading collapse or expand the panel. */
export function connectFolding() {
  for (const button of document.querySelectorAll(".fold")) {
    button.addEventListener("click", () => button.setAttribute("aria-expanded", String(button.getAttribute("aria-expanded") === "false")));
  }
}
