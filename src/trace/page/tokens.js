// Splits JavaScript into tokens, well enough to colour it and to point at its parts.

/** @typedef {{ start: number, end: number, kind: string }} Token */

const KEYWORDS = new Set(
  `async await break case catch class const continue debugger default delete do else export extends finally for function
  if import in instanceof let new of return static super switch this throw try typeof var void while with yield`.split(/\s+/),
);
const LITERALS = new Set(["true", "false", "null", "undefined"]);

/** Each kind's pattern, in the order tried. */
const PATTERNS = Object.entries({
  comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/y,
  string: /"(?:[^"\\\n]+|\\[^])*"?|'(?:[^'\\\n]+|\\[^])*'?/y,
  number: /\d[\w.]*/y,
  name: /[\p{ID_Continue}$#]+/uy,
  space: /\s+/y,
  punctuation: /[^]/uy,
});
const TEMPLATE_PART = /[`}](?:[^`\\$]+|\\[^]|\$(?!\{))*(?:`|\$\{)?/y;
const REGEXP_LITERAL = /\/(?![*/])(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.){0,200}\]){1,1000}\/\w*/y;

/** @param {string} text with `\n` for its line ends */
export function tokenize(text) {
  /** @type {Token[]} */
  const tokens = [];
  /** For each open brace, whether it is a template's. @type {boolean[]} */
  const braces = [];
  let afterOperand = false;
  for (let start = 0; start < text.length; ) {
    const first = text[start];
    /** @type {[string, RegExp][]} */
    let patterns = PATTERNS;
    if (first === "{") braces.push(false);
    else if (first === "`" || (first === "}" && braces.pop())) patterns = [["template", TEMPLATE_PART]];
    else if (first === "/" && !afterOperand) patterns = [["string", REGEXP_LITERAL], ...PATTERNS];

    const token = matchToken(patterns, text, start);
    const word = text.slice(start, token.end);
    const opensSubstitution = token.kind === "template" && word.endsWith("${");
    if (opensSubstitution) braces.push(true);
    if (token.kind === "name" && text[start - 1] !== ".") {
      if (KEYWORDS.has(word)) token.kind = "keyword";
      else if (LITERALS.has(word)) token.kind = "number";
    }
    if (token.kind === "punctuation") afterOperand = ")]}".includes(word);
    else if (token.kind === "keyword") afterOperand = word === "this";
    else if (token.kind !== "space" && token.kind !== "comment") afterOperand = !opensSubstitution;
    tokens.push(token);
    start = token.end;
  }
  return tokens;
}

/**
 * @param {[string, RegExp][]} patterns
 * @param {string} text
 * @param {number} start
 * @returns {Token}
 */
function matchToken(patterns, text, start) {
  for (const [kind, pattern] of patterns) {
    pattern.lastIndex = start;
    if (pattern.test(text)) return { start, end: pattern.lastIndex, kind };
  }
  return { start, end: start + 1, kind: "punctuation" };
}
