// Esprima tokenizes and parses acorn's source.
/* global library, javascript, digest */
let tree;
for (let round = 0; round < 4; round++) tree = library.parseScript(javascript, { range: true, tokens: true, comment: true });
console.log(tree.tokens.length, digest(JSON.stringify(tree.comments)));
