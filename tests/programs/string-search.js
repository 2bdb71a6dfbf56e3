// Searching agrees with a naive search, for short and long needles in narrow and wide strings.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
function text(length, rare) {
  let result = "";
  while (result.length < length) result += random(12) ? "a" : rare;
  return result;
}

let hits = 0;
for (let round = 0; round < 200; round++) {
  // A slice of a wide string stays wide, even if it has only narrow characters.
  const haystack = [text(90, "b"), text(90, "\u6100"), ("\u0100" + text(90, "b")).slice(1)][round % 3];
  const start = random(60);
  const needle = round % 4 ? haystack.substr(start, random(45)) : text(random(45), "b");
  const from = random(92);
  const places = [];
  for (let i = 0; i + needle.length <= haystack.length; i++) if (haystack.startsWith(needle, i)) places.push(i);
  const expected = [places.find((i) => i >= Math.min(from, 90)) ?? -1, places.findLast((i) => i <= from) ?? -1].join();
  const actual = [haystack.indexOf(needle, from), haystack.lastIndexOf(needle, from)].join();
  if (actual !== expected) console.log(haystack, needle, from, actual, expected);
  hits += places.length;
}
console.log(hits);

// A naive search would take billions of steps here.
for (const letter of ["a", "\u0100"]) {
  const needle = letter.repeat(20000) + "b" + letter.repeat(20000);
  const haystack = letter.repeat(200000) + needle + letter.repeat(200000);
  console.log(haystack.indexOf(needle), haystack.lastIndexOf(needle), haystack.split(needle).length);
}

console.log("abc".replaceAll("", "-"), "aaa".replaceAll("aa", "[$&$'$1$<x>]"), "a,b,,c".split(",", 3).join("|"));
