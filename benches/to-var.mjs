// Measures `unsugar transpile --to-var`: its own CPU time beside swc's, how that grows with the input,
// and how fast large bundles run after it, beside Babel's output.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const USAGE = `usage: node to-var.mjs (speed | scaling | bundles) UNSUGAR PEERS_DIR [--rounds N]
  PEERS_DIR  a directory that install-peers.sh has filled`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "5" } },
});
const [task, subject, peers] = positionals;
const modules = path.resolve(peers ?? "", "node_modules");
const require = createRequire(modules + path.sep);

/** @param {string} name */
const readSourceText = (name) => fs.readFileSync(path.join(modules, name), "utf8");

/**
 * For each bundle: its file, and a job that returns what it has made.
 * @type {Record<string, { file: string, job: (library: any) => unknown }>}
 */
const BUNDLES = {
  typescript: {
    file: "typescript/lib/typescript.js",
    job(ts) {
      const settings = { allowJs: true, checkJs: true, types: [], outDir: "unused", target: ts.ScriptTarget.ES5 };
      const program = ts.createProgram([path.join(modules, "@babel/parser/lib/index.js")], settings);
      /** @type {string[]} */
      const made = ts.getPreEmitDiagnostics(program).map((/** @type {any} */ it) => `${it.start} ${it.code}`);
      program.emit(undefined, (/** @type {string} */ _, /** @type {string} */ text) => made.push(text));
      return made;
    },
  },
  "@babel/parser": {
    file: "@babel/parser/lib/index.js",
    job: (parser) => generateArray(2, () => parser.parse(readSourceText("svelte/compiler.cjs"))).at(-1),
  },
  rollup: {
    file: "rollup/dist/shared/rollup.js",
    async job({ rollup }) {
      const bundle = await rollup({ input: path.join(modules, "three/build/three.module.js"), onwarn() {} });
      return (await bundle.generate({ format: "cjs" })).output[0].code;
    },
  },
  svelte: {
    file: "svelte/compiler.cjs",
    job(svelte) {
      const markup = "{#each rows as row}<p class:on={row.on} on:click={() => count++}>{row.text} {count}</p>{/each}";
      const component = `<script>export let rows; let count = 0;</script>${markup.repeat(20)}<style>p { top: 0 }</style>`;
      return generateArray(12, () => svelte.compile(component).js.code);
    },
  },
  three: {
    file: "three/build/three.cjs",
    job(three) {
      const mesh = new three.Mesh(new three.TorusKnotGeometry(1, 0.3, 200, 24));
      const edges = new three.EdgesGeometry(mesh.geometry).attributes.position.count;
      const from = (/** @type {number} */ n) => new three.Vector3(Math.sin(n), Math.cos(n * 3), 5);
      const hits = generateArray(1000, (n) => new three.Raycaster(from(n), new three.Vector3(0, 0, -1)).intersectObject(mesh));
      return [edges, hits.map((it) => it[0]?.distance)];
    },
  },
  vue: {
    file: "@vue/compiler-sfc/dist/compiler-sfc.esm-browser.js",
    job(vue) {
      const markup = '<p v-for="row in rows" :key="row.id" @click="count++">{{ row.text }} {{ count }}</p>'.repeat(40);
      const script = "defineProps<{ rows: object[] }>(); let count = 0;";
      const file = (/** @type {number} */ n) => `<script setup lang="ts">${script}</script><template>${n}${markup}</template>`;
      return generateArray(80, (n) => vue.compileScript(vue.parse(file(n)).descriptor, { id: "a", inlineTemplate: true }).content);
    },
  },
};

/** @type {Record<string, (count: number) => string>} */
const SHAPES = {
  "many functions": (count) => generateLines(count, (n) => `function f${n}(a) { for (let i = 0; i < a; i++) g(() => i); }`),
  "one script": (count) => generateLines(count, (n) => `const a${n} = g(() => a${n + 1});`),
  "one function": (count) => `function f() {${generateLines(count, (n) => `let a${n} = g(() => a${n + 1}++);`)}}`,
  "one loop": (count) => `function f() { for (;;) {${generateLines(count, (n) => `let a${n} = g(() => a${n}++);`)}} }`,
  "one name": (count) => `function f() {${generateLines(count, () => "{ let a = 0; g(() => a); }")}}`,
  "one line": (count) => generateLines(count, (n) => `{ let a = [${n} /* why */]; f(/* none */); }`).replaceAll("\n", ""),
};

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => T} make
 */
function generateArray(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

/**
 * @param {number} count
 * @param {(index: number) => string} make
 */
function generateLines(count, make) {
  return generateArray(count, make).join("\n");
}

/**
 * Runs the commands in interleaved rounds. Returns the least CPU time of each, user and system, and what it printed.
 * @param {string[][]} commands
 */
function timeCommands(commands, rounds = Number(options.rounds)) {
  const results = commands.map(() => ({ seconds: Infinity, printed: "" }));
  for (let round = 0; round < rounds; round++) {
    for (const [index, command] of commands.entries()) {
      const script = 'TIMEFORMAT="%3U %3S"; time "$@"';
      const { status, stdout, stderr } = spawnSync("bash", ["-c", script, "-", ...command], { encoding: "utf8" });
      if (status !== 0) throw new Error(`${command.join(" ")} failed:\n${stderr}`);
      const [user, system] = stderr.trim().split(/\s/).slice(-2).map(Number);
      results[index] = { seconds: Math.min(results[index].seconds, user + system), printed: stdout };
    }
  }
  return results;
}

/**
 * @param {string} title
 * @param {{ seconds: number }[]} results
 */
function printTimes(title, results) {
  const ratio = results[1].seconds / results[0].seconds;
  console.log(title.padEnd(16) + results.map((it) => `${it.seconds.toFixed(3)} s`.padStart(10)).join(""), `${ratio.toFixed(2)}x`.padStart(7));
}

/**
 * @param {string} input
 * @param {string} output
 */
const lower = (input, output) => [subject, "transpile", "--to-var", input, "-o", output];

/** @param {string[]} args */
const getSelfCommand = (...args) => [process.execPath, import.meta.filename, ...args];

/** @type {Record<string, (directory: string) => unknown>} */
const TASKS = {
  speed(directory) {
    const [input, output] = [path.join(modules, BUNDLES.typescript.file), path.join(directory, "out.js")];
    console.log("".padEnd(16), "      swc   unsugar");
    printTimes("typescript.js", timeCommands([getSelfCommand("swc", input, peers, output), lower(input, output)]));
  },

  scaling(directory) {
    console.log("".padEnd(16), "   20,000   200,000");
    for (const [name, make] of Object.entries(SHAPES)) {
      const commands = [20_000, 200_000].map((count) => {
        const input = path.join(directory, `${count}.js`);
        fs.writeFileSync(input, make(count));
        return lower(input, path.join(directory, "out.js"));
      });
      printTimes(name, timeCommands(commands));
    }
  },

  // The lowered files go beside the originals, where they find what they load.
  bundles() {
    console.log("".padEnd(16), "    Babel   unsugar");
    for (const [name, { file }] of Object.entries(BUNDLES)) {
      const isModule = file.includes("esm");
      const original = path.join(modules, file);
      const [copy, babel, lowered] = ["original", "babel", "unsugar"].map((it) => `${original}.${it}.${isModule ? "mjs" : "cjs"}`);
      fs.copyFileSync(original, copy);
      if (!fs.existsSync(babel)) {
        const plugins = [require("@babel/plugin-transform-block-scoping")];
        const settings = { plugins, sourceType: isModule ? "module" : "script", configFile: false, babelrc: false, compact: false };
        fs.writeFileSync(babel, require("@babel/core").transformSync(readSourceText(file), settings).code);
      }
      spawnSync(subject, lower(copy, lowered).slice(1), { stdio: "inherit" });
      const results = timeCommands([babel, lowered].map((it) => getSelfCommand("job", it, peers, name)));
      printTimes(name, results);
      const [expected] = timeCommands([getSelfCommand("job", copy, peers, name)], 1);
      if (results[1].printed !== expected.printed) throw new Error(`${name} gives another result after --to-var`);
    }
  },

  // The rest are the processes that are timed.
  swc() {
    const settings = { isModule: false, swcrc: false, env: { targets: { chrome: "140" }, include: ["transform-block-scoping"] } };
    fs.writeFileSync(positionals[3], require("@swc/core").transformSync(fs.readFileSync(subject, "utf8"), settings).code);
  },

  async job() {
    const library = subject.endsWith(".mjs") ? await import(pathToFileURL(subject).href) : require(subject);
    console.log(createHash("sha256").update(JSON.stringify(await BUNDLES[positionals[3]].job(library))).digest("hex"));
  },
};

if (peers === undefined || !Object.hasOwn(TASKS, task)) {
  console.error(USAGE);
  process.exit(2);
}
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "unsugar-"));
try {
  await TASKS[task](directory);
} finally {
  fs.rmSync(directory, { recursive: true });
}
