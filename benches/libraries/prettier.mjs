// prettier formats part of acorn's source.
import { format } from "./node_modules/prettier/standalone.mjs";
import * as babel from "./node_modules/prettier/plugins/babel.mjs";
import * as estree from "./node_modules/prettier/plugins/estree.mjs";
import { digest, javascript } from "./inputs.js";

const part = javascript.slice(javascript.indexOf("var pp$9 ="), javascript.indexOf("var TokContext ="));
console.log(digest(await format(part, { parser: "babel", plugins: [babel, estree] })));
