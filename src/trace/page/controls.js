// Event handlers for the buttons, the slider, the keyboard and the pointer.

import { changeTextSize, toggleTheme } from "./appearance.js";
import { getElement, setChildren, formatNumber, getDataNumber } from "./dom.js";
import { stepOut, stepOver } from "./navigation.js";
import { copyLink } from "./permalink.js";
/** @import { Viewer } from "./viewer.js" */

const PLAY_INTERVAL_MS = 900;
const ZOOM_FACTOR = 1.2;

/** The command of each key. Presentation clickers send the page keys. @type {Record<string, string>} */
const KEY_COMMANDS = {
  ArrowRight: "forward", PageDown: "forward", ArrowLeft: "back", PageUp: "back",
  ArrowDown: "over", ArrowUp: "out", Home: "first", End: "last", " ": "play",
  Escape: "close", t: "theme", "+": "larger", "=": "larger", "-": "smaller", "?": "help",
};

/** @type {Record<string, string>} */
const ENDING_LABELS = {
  error: "Ends with an error",
  "step-limit": "Stops at the step limit",
  "time-limit": "Stops at the time limit",
  "memory-limit": "Stops at the memory limit",
};

/** @param {Viewer} viewer */
export function connectControls(viewer) {
  const { recording, diagram } = viewer;
  const help = /** @type {HTMLDialogElement} */ (getElement("help-dialog"));
  /** Each command name is also the id of its button. @type {Record<string, (direction: number) => void>} */
  const commands = {
    first: () => viewer.goToStep(1),
    back: () => viewer.goToStep(viewer.step - 1),
    forward: () => viewer.goToStep(viewer.step + 1),
    last: () => viewer.goToStep(Infinity),
    ending: () => viewer.goToStep(Infinity),
    over: (direction) => viewer.goToStep(stepOver(recording, viewer.step, direction)),
    out: (direction) => viewer.goToStep(stepOut(recording, viewer.step, direction)),
    play: createPlayCommand(viewer),
    close: () => viewer.selectBox(undefined),
    link: () => copyLink(viewer),
    theme: toggleTheme,
    larger: () => changeTextSize(1),
    smaller: () => changeTextSize(-1),
    "zoom-in": () => diagram.zoomBy(ZOOM_FACTOR),
    "zoom-out": () => diagram.zoomBy(1 / ZOOM_FACTOR),
    help: () => help.showModal(),
  };
  for (const [id, command] of Object.entries(commands)) getElement(id).addEventListener("click", (event) => command(event.shiftKey ? -1 : 1));

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || help.open || target === getElement("step") || !Object.hasOwn(KEY_COMMANDS, key)) return;
    if (key === " " && target instanceof Element && target.matches("button, summary")) return;
    event.preventDefault();
    commands[KEY_COMMANDS[key]](event.shiftKey ? -1 : 1);
  });

  const { reason, text } = recording.end;
  Object.assign(getElement("ending"), { hidden: reason === "finished", textContent: ENDING_LABELS[reason] ?? "Incomplete", title: text });
  connectPosition(viewer);
  connectPointer(viewer);
}

/**
 * Synchronizes the slider, the step number field and the disabled state of the navigation buttons with `viewer`.
 * @param {Viewer} viewer
 */
function connectPosition(viewer) {
  const stepCount = viewer.recording.steps.length;
  const [slider, field] = /** @type {HTMLInputElement[]} */ ([getElement("slider"), getElement("step")]);
  slider.max = field.max = String(stepCount);
  field.style.setProperty("--digits", String(field.max.length));
  setChildren(getElement("step-count"), formatNumber(stepCount));
  slider.addEventListener("input", () => viewer.goToStep(slider.valueAsNumber));
  field.addEventListener("change", () => viewer.goToStep(field.value === "" ? viewer.step : field.valueAsNumber));
  field.addEventListener("keydown", ({ key }) => key === "Enter" && field.blur());
  viewer.addEventListener("change", () => {
    slider.value = field.value = String(viewer.step);
    for (const id of ["first", "back"]) getElement(id).setAttribute("aria-disabled", String(viewer.step === 1));
    for (const id of ["forward", "last"]) getElement(id).setAttribute("aria-disabled", String(viewer.step === stepCount));
  });
}

/**
 * Delegates pointer events: a click on an element with `data-box`, `data-step` or `data-depth` selects that box, step
 * or frame.
 * @param {Viewer} viewer
 */
function connectPointer(viewer) {
  document.addEventListener("click", (event) => {
    // Blur the clicked button, which would otherwise consume the space key.
    if (event.detail > 0 && document.activeElement?.matches("button, summary")) /** @type {HTMLElement} */ (document.activeElement).blur();
    if (event.detail > 0 && getSelection()?.type === "Range" && !(event.target instanceof Element && event.target.closest("button, .box"))) return;
    const [box, step, depth] = ["box", "step", "depth"].map((name) => getDataNumber(event, name));
    if (box) viewer.selectBox(box);
    else if (step) viewer.goToStep(step);
    else if (depth) viewer.selectFrame(depth);
    else if (viewer.selected && event.target instanceof Element && event.target.closest("#diagram")) viewer.selectBox(undefined);
  });
  document.addEventListener("pointerover", (event) => {
    const container = event.target instanceof Element ? event.target.closest("[data-box], [data-path]") : null;
    const ids = container?.getAttribute("data-box") ?? container?.getAttribute("data-path");
    viewer.diagram.setHoveredBoxes(ids?.split(",").map(Number) ?? []);
  });
}

/**
 * Returns the command that toggles automatic playback. Any other navigation pauses playback.
 * @param {Viewer} viewer
 */
function createPlayCommand(viewer) {
  /** @type {number | undefined} */
  let timer;
  let playbackStep = 0;
  const setPlaying = (/** @type {boolean} */ playing) => {
    clearInterval(timer);
    timer = playing ? setInterval(advanceStep, PLAY_INTERVAL_MS) : undefined;
    getElement("play").setAttribute("aria-pressed", String(playing));
  };
  const advanceStep = () => viewer.goToStep((playbackStep = (viewer.step % viewer.recording.steps.length) + 1));
  viewer.addEventListener("change", () => {
    if (viewer.step !== playbackStep || playbackStep === viewer.recording.steps.length) setPlaying(false);
  });
  return () => {
    setPlaying(timer === undefined);
    if (timer !== undefined) advanceStep();
  };
}
