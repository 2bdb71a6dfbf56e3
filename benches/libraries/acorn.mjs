// acorn parses its own source.
import { parse } from "./node_modules/acorn/dist/acorn.mjs";
import { digest, javascript } from "./inputs.js";

let tree;
for (let round = 0; round < 6; round++) tree = parse(javascript, { ecmaVersion: "latest", locations: true });
console.log(digest(JSON.stringify(tree.body[0].expression.arguments[1].body.body.slice(0, 100))));
