// marked renders the READMEs of six packages.
import { marked } from "./node_modules/marked/lib/marked.esm.js";
import { digest, markdown } from "./inputs.js";

let html = "";
for (let round = 0; round < 12; round++) html = marked.parse(markdown);
console.log(digest(html));
