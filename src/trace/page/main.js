// Starts the page on the trace that is embedded in it.

import { connectFolding, connectSplitter } from "./appearance.js";
import { connectControls } from "./controls.js";
import { getElement, setChildren } from "./dom.js";
import { readEmbeddedTrace } from "./embedded.js";
import { connectUrlFragment } from "./permalink.js";
import { getFileName } from "./values.js";
import { Viewer } from "./viewer.js";

try {
  const recording = await readEmbeddedTrace(getElement("trace").textContent ?? "");
  document.title = `${recording.file} · unsugar trace`;
  setChildren(getElement("file"), getFileName(recording.file));
  getElement("file").title = recording.file;
  const viewer = new Viewer(recording);
  connectControls(viewer);
  connectFolding();
  connectSplitter();
  connectUrlFragment(viewer);
} catch (error) {
  setChildren(getElement("sentence"), `This trace can't be shown: ${error instanceof Error ? error.message : error}.`);
  throw error;
} finally {
  document.body.removeAttribute("aria-busy");
}
