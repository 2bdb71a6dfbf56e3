const SCALE = 10;

// Reads part of a temporary concatenation after each append or prepend to a growing string.
const iterationCount = 5000 * SCALE;
let checksum = 0;

for (const read of [
  (text) => (text + "!").endsWith("x"),
  (text) => ("!" + text).startsWith("!abc"),
  (text) => (text + "ж").startsWith("abc"),
  (text) => `<${text}|${text.length}>`.charAt(text.length >> 1).length,
  (text) => `<${text}>`[1].length,
  (text) => (text + "!").slice(-5).length,
  (text) => ("<" + text + ">").slice(1, -1).charCodeAt(7),
]) {
  for (let index = 0, text = "abcabcabc"; index < iterationCount; index++) checksum += read((text += "abc"));
  for (let index = 0, text = "abcabcabc"; index < iterationCount; index++) checksum += read((text = "abc" + text));
}
console.log(checksum);
