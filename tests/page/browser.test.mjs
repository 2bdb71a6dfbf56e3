// Drives the pages that `unsugar trace` writes in Chromium.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { launchChromium, openPage } from "../../tools/lib/browser.js";
import { execute } from "../../tools/lib/command.js";
import { cases, unsugar } from "./paths.mjs";

const temporaryDirectory = fs.mkdtempSync(path.join(os.tmpdir(), "unsugar-page-"));
const browser = await launchChromium();
after(async () => {
  await browser.close();
  fs.rmSync(temporaryDirectory, { recursive: true });
});

const readClassroomCase = (name) => fs.readFileSync(path.join(cases, `classroom-${name}.js`), "utf8");

/** Runs `check` on the trace page for `source`. Also fails if the page reports an error or makes a network request. */
function testPage(title, source, check, { flags = [], name = "program.js", ...options } = {}) {
  test(title, async () => {
    const testDirectory = fs.mkdtempSync(path.join(temporaryDirectory, "test-"));
    const [script, file] = [path.join(testDirectory, name), path.join(testDirectory, "trace.html")];
    fs.writeFileSync(script, source);
    const { stderr } = execute(unsugar, ["trace", script, "-o", file, ...flags], "");
    assert.ok(fs.existsSync(file), stderr);
    const lines = execute(unsugar, ["trace", script, "--format", "json", ...flags], "").stdout.trimEnd().split("\n");
    const events = lines.map((line) => JSON.parse(line));
    const steps = events.filter(({ event }) => event === "step");
    const { page, problems } = await openPage(browser, file, options);
    page.setDefaultTimeout(10_000);
    const view = {
      page,
      events,
      steps,
      getStep: async () => Number(await page.inputValue("#step")),
      getTexts: (selector) => page.locator(selector).allTextContents(),
      goToStep: (step) => page.locator("#slider").fill(String(step)),
      runToLine: (line, clickOptions) => page.click(`#source [data-line="${line}"] button`, clickOptions),
      /** Returns the number of the step that contains the first event matching `predicate`. */
      findStepOfEvent: (predicate) => events.slice(events.findIndex(predicate)).find(({ event }) => event === "step").step,
    };
    try {
      await check(view);
      assert.deepEqual(problems, []);
    } finally {
      await page.close();
    }
  });
}

/** Runs in the page: steps forward through `length` steps and back, and returns the layout and content failures. */
function checkRoundTrip(length) {
  const failures = [];
  const positions = new Map();
  const snapshots = [];
  const captureSnapshot = (step) => {
    const boxes = [...document.querySelectorAll(".box")];
    for (const box of boxes) {
      const position = `${box.offsetLeft},${box.offsetTop}`;
      if ((positions.get(box.dataset.box) ?? position) !== position) failures.push(`box ${box.dataset.box} moved at step ${step}`);
      positions.set(box.dataset.box, position);
      const overlaps = (other) => other !== box && other.offsetLeft === box.offsetLeft && other.offsetTop <= box.offsetTop && box.offsetTop < other.offsetTop + other.offsetHeight;
      if (boxes.some(overlaps)) failures.push(`box ${box.dataset.box} is covered at step ${step}`);
    }
    if (document.documentElement.scrollWidth > innerWidth || document.documentElement.scrollHeight > innerHeight) failures.push(`overflow at step ${step}`);
    return ["story", "machine", "scope", "console"].map((id) => document.getElementById(id).textContent).join("\n");
  };
  for (let step = 1; step <= length; step++) {
    snapshots[step] = captureSnapshot(step);
    if (step < length) document.getElementById("forward").click();
  }
  for (let step = length; step >= 1; step--) {
    if (captureSnapshot(step) !== snapshots[step]) failures.push(`step ${step} differs on the way back`);
    document.getElementById("back").click();
  }
  return failures;
}

for (const file of fs.readdirSync(cases).filter((name) => /^classroom-.*\.js$/.test(name))) {
  testPage(`${file} steps both ways and ends with its output`, fs.readFileSync(path.join(cases, file), "utf8"), async ({ page, events, steps, getTexts }) => {
    assert.deepEqual(await page.evaluate(checkRoundTrip, Math.min(steps.length, 50)), []);
    await page.keyboard.press("End");
    const consoleText = (await getTexts("#console pre")).join("");
    assert.equal(consoleText, events.filter(({ event }) => event === "output").map(({ text }) => text).join(""));
    assert.ok(fs.readFileSync(path.join(cases, file.replace(/js$/, "out")), "utf8").startsWith(consoleText));
  }, { flags: ["--step-limit", "2000"] });
}

const NESTED = `function inner(n) {
  const twice = n * 2;
  return twice;
}
function outer(n) {
  const sum = inner(n) + inner(n + 1);
  return sum;
}
const total = outer(1);
console.log(total);
`;

testPage("buttons, keys, the slider and the number move between steps", NESTED, async ({ page, steps, getStep, getTexts, goToStep }) => {
  const moves = [
    [() => page.click("#forward"), 2],
    [() => page.keyboard.press("ArrowRight"), 3],
    [() => page.keyboard.press("PageDown"), 4],
    [() => page.click("#back"), 3],
    [() => page.keyboard.press("End"), steps.length],
    [() => page.keyboard.press("ArrowRight"), steps.length],
    [() => goToStep(7), 7],
    [() => page.keyboard.press("ArrowLeft"), 6],
    [() => page.fill("#step", "9").then(() => page.keyboard.press("Enter")), 9],
    [() => page.keyboard.press("Home"), 1],
  ];
  for (const [move, expected] of moves) {
    await move();
    assert.equal(await getStep(), expected);
    assert.deepEqual(await getTexts("#sentence"), [steps[expected - 1].text.replaceAll("`", "")]);
  }
  await page.keyboard.press("Space");
  await page.waitForFunction(() => document.getElementById("step").valueAsNumber >= 3);
  await page.keyboard.press("End");
  assert.equal(await page.getAttribute("#play", "aria-pressed"), "false");
});

testPage("over, out and run to a line go both ways", NESTED, async ({ page, steps, getStep, getTexts, goToStep, runToLine, findStepOfEvent }) => {
  await runToLine(2);
  const first = await getStep();
  assert.deepEqual(await getTexts("#stack b"), ["inner()", "outer()", "global"]);
  assert.deepEqual(await getTexts("#chain .name"), ["inner()", "global lexical", "global object"]);
  assert.equal(await page.getAttribute("#source .has-current", "data-line"), "2");
  assert.deepEqual(await getTexts(".lookup"), ["nin inner()"]);
  assert.deepEqual([await getTexts(".row.read .key"), await getTexts(".row.changed .key")], [["n"], ["twice"]]);
  await page.click("#stack li:nth-child(2) b");
  assert.deepEqual(await getTexts("#chain .name"), ["outer()", "global lexical", "global object"]);
  assert.equal(await page.getAttribute("#source .has-current", "data-line"), "6");

  await page.click("#out");
  assert.equal(steps[(await getStep()) - 1].kind, "return");
  assert.deepEqual(await getTexts("#stack b"), ["outer()", "global"]);
  await runToLine(2, { modifiers: ["Shift"] });
  assert.equal(await getStep(), first);

  const beforeCall = findStepOfEvent(({ event, name }) => event === "push" && name === "outer") - 1;
  await goToStep(beforeCall);
  await page.keyboard.press("ArrowDown");
  assert.equal(await getStep(), findStepOfEvent(({ event, context }) => event === "pop" && context === 2));
  await page.keyboard.press("Shift+ArrowDown");
  assert.equal(await getStep(), beforeCall);

  await page.keyboard.press("End");
  await page.click("#console pre");
  assert.equal(await getStep(), findStepOfEvent(({ event }) => event === "output"));
});

testPage("the URL fragment encodes the step and the selection", NESTED, async ({ page, getStep, getTexts }) => {
  assert.equal(await getStep(), 5);
  await page.click("#forward");
  await page.click('.box[data-box="2"] .head');
  await page.waitForURL(/#step=6&box=0x002$/);
  await page.reload();
  await page.waitForSelector(".box.selected");
  assert.equal(await getStep(), 6);
  assert.deepEqual(await getTexts(".box.selected b"), ["global lexical"]);
  await page.evaluate(() => (location.hash = "step=nonsense&box=-1"));
  await page.waitForURL(/#step=1$/);
}, { hash: "#step=5" });

testPage("the source and the desugared code are linked both ways", "\n\nfor (let i = 0; i < 2; i++) setTimeout(() => i);\n", async ({ page, getTexts, runToLine }) => {
  await page.hover('#source span:text-is("setTimeout")');
  assert.match((await getTexts("#desugared .linked")).join(""), /^setTimeout/);
  await page.hover('#source code span:text-is("2")');
  assert.match((await getTexts("#desugared .linked")).join(""), /^2[) ]*$/);
  await page.hover('#desugared code span:text-is("2")');
  assert.match((await getTexts("#source .linked")).join(""), /^2/);
  await runToLine(3);
  assert.match((await getTexts("#desugared .current")).join(""), /i/);
});

testPage("an unreachable box is greyed out, then removed", "let a = { b: 1 };\na = null;\na = 1;\na = 2;\n", async ({ page, events, goToStep, findStepOfEvent, getTexts }) => {
  const isUnreachableEvent = ({ event }) => event === "unreachable";
  const box = page.locator(`.box[data-box="${events.find(isUnreachableEvent).ids[0]}"]`);
  await goToStep(findStepOfEvent(isUnreachableEvent) - 1);
  assert.doesNotMatch(await box.getAttribute("class"), /garbage/);
  assert.equal(await page.locator("#arrows .changed, #arrows .to-object").count(), 1);
  await goToStep(findStepOfEvent(isUnreachableEvent));
  assert.match(await box.getAttribute("class"), /garbage/);
  await box.click();
  assert.match((await getTexts("#inspector-title"))[0], /is garbage/);
  await goToStep(findStepOfEvent(isUnreachableEvent) + 2);
  assert.equal(await box.count(), 0);
});

testPage("a click shows the retaining path of a leaked array", readClassroomCase("shared-environment-leak"), async ({ page, getTexts }) => {
  await page.keyboard.press("End");
  await page.click(".retained li");
  assert.deepEqual(await getTexts(".box.selected .row.sibling .key"), ["pixels"]);
  await page.click(".box.selected .row.sibling .reference");
  assert.match((await getTexts(".retention-summary"))[0], /the function on line 7\. That doesn't use pixels, .* weigh on line 5 once/);
  assert.deepEqual(await getTexts(".path code"), ["listeners", "0", "pixels"]);
  assert.equal((await getTexts("#source .blamed")).join(""), "() => title");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".box.selected").count(), 0);
});

testPage("queues and suspended contexts are shown in order", `setTimeout(function late() {}, 20);
setTimeout(function soon() {}, 10);
async function wait() { await null; }
wait();
console.log("end");
`, async ({ page, getTexts, runToLine }) => {
  await runToLine(5);
  assert.deepEqual(await getTexts("#timers .note"), ["10 ms", "20 ms"]);
  assert.deepEqual(await getTexts("#suspended b"), ["wait()"]);
  assert.equal(await page.locator("#microtasks .card").count(), 1);
  await page.keyboard.press("End");
  assert.deepEqual(await getTexts("#machine .card"), []);
  assert.deepEqual(await getTexts("#clock"), ["now 20 ms"]);
});

testPage("an eval shows its source text and its calling context", 'function run() { eval("var a = 1"); }\nrun();\n', async ({ getTexts, goToStep, findStepOfEvent }) => {
  await goToStep(findStepOfEvent(({ event, name, value }) => event === "write" && name === "a" && value === "1"));
  assert.deepEqual(await getTexts("#guest code"), ["var a = 1"]);
  assert.ok((await getTexts("#stack .field")).includes("called byrun()"));
});

const MARKUP = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>";
testPage("source text is never parsed as markup", `// ${MARKUP}\u2028const text = "${MARKUP}";\r
const odd = { [text]() { console.log(text); }, ["__proto__"]: 1, constructor: 2 };
odd[text]();
setTimeout(odd[text]);
eval("'" + text + "'");
`, async ({ page, steps, getTexts }) => {
  for (let step = 1; step < steps.length; step++) {
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await page.evaluate(() => [document.images.length, document.scripts.length]), [0, 2]);
  }
  assert.deepEqual(await getTexts("#console pre"), [`${MARKUP}\n`, `${MARKUP}\n`]);
  assert.deepEqual((await getTexts("#source code")).slice(0, 2), [`// ${MARKUP}`, `const text = "${MARKUP}";`]);
  assert.deepEqual(await getTexts("#file"), ["<img src=x>.js"]);
}, { name: "<img src=x>.js" });

testPage("infinite recursion renders a bounded DOM and reports the step limit", "function down(n) { down({ n }); }\ndown(0);\n", async ({ page, steps, getTexts, goToStep }) => {
  assert.deepEqual(await getTexts("#ending:visible"), ["Stops at the step limit"]);
  await goToStep(steps.findLast(({ kind }) => kind === "created").step);
  assert.match((await getTexts("#stack .more"))[0], /^[\d,]{3,} more$/);
  assert.ok((await page.locator("body *").count()) < 2500);
  assert.ok(await page.locator(".box.in-scope").first().isVisible());
}, { flags: ["--step-limit", "20000"] });

testPage("the position is in view in a long file and on a long line", `${"\n".repeat(5000)}"${"x".repeat(50_000)}"; throw new Error("far");\n`, async ({ page, getTexts, goToStep, findStepOfEvent }) => {
  await goToStep(findStepOfEvent(({ event }) => event === "throw"));
  const [panel, mark] = await Promise.all(["#source", "#source .current"].map((selector) => page.locator(selector).first().boundingBox()));
  assert.ok(panel.y <= mark.y && mark.y < panel.y + panel.height);
  assert.deepEqual(await getTexts("#ending:visible"), ["Ends with an error"]);
});

testPage("an empty program follows the system's theme until it is switched", "", async ({ page }) => {
  const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.documentElement).backgroundColor.slice(4)) < 128);
  assert.equal(await isDark(), true);
  await page.keyboard.press("t");
  assert.equal(await isDark(), false);
}, { colorScheme: "dark" });
