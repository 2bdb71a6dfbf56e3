// Runs a `.js` file on Node as a classic script, which it would otherwise wrap as a module.
const filename = require("node:path").resolve(process.argv[2]);
if (filename.endsWith(".mjs")) import(require("node:url").pathToFileURL(filename).href);
else require("node:vm").runInThisContext(require("node:fs").readFileSync(filename, "utf8"), { filename });
