// The legacy static properties, the source text of a pattern, and error messages.
const statics = () => console.log(["input", "$&", "$+", "$`", "$'", "$1", "$2", "$9"].map((key) => RegExp[key]).join("|"));
/(b)(x)?/.test("abc");
statics();
/\d/.exec("a failure changes nothing");
statics();
"a1b2c".replace(/(\d)/g, "");
statics();
"k=v;".split(/(=)/);
statics();
RegExp.input = 12;
statics();
console.log("abc".replace(/(.)/g, () => RegExp.$1), "abc".replace(/(b)/, () => RegExp.$1 + RegExp.rightContext));
console.log("a b".replace(/\w/g, (letter) => letter.replace(/(.)/, "$1$1")));

for (const source of ["", "/", "\\/", "[/]/", "\\[/", "\\\\/", "\n", "\\\n", "\u2028"]) console.log(String(new RegExp(source, "yg")));
console.log(RegExp.escape("1a.b-c d\n\u00A0\u2028\uD800\u{1F600}_/"));

for (const fail of [
  () => new RegExp("(", "g"),
  () => new RegExp("a", "gg"),
  () => "a".replaceAll(/a/, ""),
  () => "a".matchAll(/a/),
  () => "a".startsWith(/a/),
]) {
  try {
    fail();
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
