// Writes the workloads into a directory where their packages are installed.  usage: node prepare-libraries.mjs DIR
//
// Engines have no common way to read a file, so the texts to work on are written into `inputs.js`.
// A module imports its package. A script has its package and the inputs put in front of it.
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL("libraries", import.meta.url));
const directory = process.argv[2];
/** @param {string} path */
const readInstalledFile = (path) => readFileSync(join(directory, "node_modules", path), "utf8");

const scriptPackages = {
  "typescript.js": "typescript/lib/typescript.js",
  "handlebars.js": "handlebars/dist/handlebars.js",
  "esprima.js": "esprima/dist/esprima.js",
};

/** FNV-1a, so that a large result can be compared as one line. @param {string} text */
function digest(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${text.length}:${(hash >>> 0).toString(16)}`;
}

const readmes = ["acorn", "decimal.js", "immutable", "pako", "prettier", "marked"];
const inputs = `
const javascript = ${JSON.stringify(readInstalledFile("acorn/dist/acorn.js"))};
const markdown = ${JSON.stringify(readmes.map((name) => readInstalledFile(`${name}/README.md`)).join("\n\n"))};
${digest}
`;
writeFileSync(join(directory, "inputs.js"), `${inputs}export { javascript, markdown, digest };\n`);

for (const name of readdirSync(here).filter((it) => it.endsWith(".mjs"))) {
  copyFileSync(join(here, name), join(directory, name));
}
/** @param {string} path */
const generateLoader = (path) => `const library = (function (module, exports) {
${readInstalledFile(path)}
return module.exports;
})({ exports: {} }, {});`;
for (const [name, path] of Object.entries(scriptPackages)) {
  writeFileSync(join(directory, name), generateLoader(path) + inputs + readFileSync(join(here, name), "utf8"));
}
writeFileSync(join(directory, "load-typescript.js"), `${generateLoader(scriptPackages["typescript.js"])}console.log(library.version);`);
