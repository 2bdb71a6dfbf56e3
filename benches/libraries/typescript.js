// The TypeScript compiler transpiles acorn's source.
/* global library, javascript, digest */
const compilerOptions = { target: library.ScriptTarget.ES5, sourceMap: true };
const result = library.transpileModule(javascript, { compilerOptions });
console.log(digest(result.outputText), digest(result.sourceMapText));
