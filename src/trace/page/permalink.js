// Stores the step and the selection in the URL fragment, as `#step=12&box=0x00a`.

import { getElement, setChildren } from "./dom.js";
import { formatAddress } from "./model.js";
/** @import { Viewer } from "./viewer.js" */

/** Browsers rate-limit `history.replaceState` to about one call per this interval. */
const URL_UPDATE_INTERVAL_MS = 350;

/**
 * Synchronizes `viewer` with the URL fragment in both directions.
 * @param {Viewer} viewer
 */
export function connectUrlFragment(viewer) {
  const applyFragment = () => {
    const fields = new URLSearchParams(location.hash.slice(1));
    viewer.selected = undefined;
    viewer.goToStep(Number(fields.get("step")));
    if (fields.has("box")) viewer.selectBox(Number(fields.get("box")));
  };
  applyFragment();
  addEventListener("hashchange", applyFragment);

  let lastUpdateTime = -Infinity;
  let timer = 0;
  const updateUrl = () => {
    lastUpdateTime = performance.now();
    history.replaceState(null, "", buildPermalink(viewer));
  };
  viewer.addEventListener("change", () => {
    clearTimeout(timer);
    const delay = lastUpdateTime + URL_UPDATE_INTERVAL_MS - performance.now();
    if (delay > 0) timer = setTimeout(updateUrl, delay);
    else updateUrl();
  });
}

/** @param {Viewer} viewer */
export async function copyLink(viewer) {
  try {
    await navigator.clipboard.writeText(buildPermalink(viewer));
    setChildren(getElement("notice"), `Copied a link to step ${viewer.step}`);
  } catch {
    setChildren(getElement("notice"), "Copy the link from the address bar");
  }
  setTimeout(() => setChildren(getElement("notice")), 2500);
}

/** @param {Viewer} viewer */
function buildPermalink({ step, selected }) {
  return `${location.href.split("#")[0]}#step=${step}${selected ? `&box=${formatAddress(selected.id)}` : ""}`;
}
