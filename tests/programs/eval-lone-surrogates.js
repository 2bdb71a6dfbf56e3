// Lone surrogates in the source text of `eval` and `Function` are preserved, also beside U+FFFD and private-use characters.
const samples = ["\uD800", "\uDFFF", "\uDC00\uD800", "\uFFFD\uDBFF\uFFFD\uDC01", "\u{10F000}\uD800\u{10F7FF}", "\u{1F600}\uD83D"];

function getError(text) {
  try {
    eval(text);
  } catch (error) {
    return error;
  }
}

const checks = {
  string: (text) => eval(`/* \uD801 */ "${text}" + '\\n${text}'`) === `${text}\n${text}`,
  identityEscape: (text) => eval(`"\\${text}"`) === text,
  escapesBesideText: (text) => eval(`"\\uFFFD\\u{10F000}${text}\\uFFFD"`) === `\uFFFD\u{10F000}${text}\uFFFD`,
  pairWithEscape: () => eval('"\uD83D\\uDE00"') === "\u{1F600}",
  template: (text) => eval(`\`${text}\${"\uD802"}-${text}\${1}\r\n${text}\``) === `${text}\uD802-${text}1\n${text}`,
  cooked: (text) => eval(`((parts) => parts.join())\`\\t${text}\${"\uD802"}${text}\``) === `\t${text},${text}`,
  raw: (text) => eval(`String.raw\`\\u\r\n${text}\${"-\uD802-"}${text}\``) === `\\u\n${text}-\uD802-${text}`,
  regExpSource: (text) => eval(`"\uD803"; /${text}/`).source === text,
  regExpMatch: (text) => ["", "u", "v"].every((flags) => eval(`/^${text}$/${flags}`).test(text)),
  regExpRange: () => eval("/[\uD800-\uE000]/").test("\uDABC") && getError("/[\uD801-\uD800]/") instanceof SyntaxError,
  propertyKey: (text) => Object.keys(eval(`({ "${text}": 1 })`))[0] === text,
  patternKey: (text) => eval(`var { "${text}": value } = { [text]: 1 }; value`) === 1,
  methodName: (text) => eval(`(class { static "${text}"() {} })`)[text].name === text,
  functionText(text) {
    const source = `function () { "${text}"; /* ${text} */ // ${text}\n}`;
    return eval(`"\uD804", ${source}`).toString() === source;
  },
  functionConstructor(text) {
    const created = Function(`a = "${text}"`, `return a + "-${text}"`);
    return created() === `${text}-${text}` && `${created}` === `function anonymous(a = "${text}"\n) {\nreturn a + "-${text}"\n}`;
  },
  nestedEval: (text) => eval(`eval('"${text}"')`) === text,
  identifier: (text) => getError(`var a${text}`) instanceof SyntaxError,
  syntaxErrorMessage: (text) => getError(`"\uD805"; /${text}(/`).message.includes(`/${text}(/`),
  calleeMessage: (text) => getError(`Object("\uD806")["${text}"]()`).message.includes(text),
  iterableMessage: (text) => getError(`for (const item of Object["${text}"]);`).message.includes(text),
};

for (const [name, check] of Object.entries(checks)) console.log(name, samples.every(check));
