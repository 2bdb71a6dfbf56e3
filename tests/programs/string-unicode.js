// Case, normalization, ordering and percent-encoding, with lone surrogates among the text.
console.log(escape("\u00DF\u00FF\u00B5\uD800\uFB01".toUpperCase()), escape("\u0391\u03A3\uDC00\u03A3 \u0130".toLowerCase()));
for (const form of ["NFC", "NFD", "NFKC", "NFKD"]) console.log(escape("e\u0301\uD800\u0301\u00C5\u00BD\uAC01".normalize(form)));

const words = "f é B a A e É Z _x 10 9 ab aB Ab a-b côté cote coté côte Straße strasse strast Øre ore oz æon af Łódź lz ñu nz Ωμέγα яд Яд € ~ “q” q";
console.log(words.split(" ").sort((a, b) => a.localeCompare(b)).join(" "));
const ascii = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i));
console.log(ascii.sort((a, b) => a.localeCompare(b)).join(""));
console.log("\u212B".localeCompare("A\u030A"), "a\u0323\u0307".localeCompare("a\u0307\u0323"), "a\0".localeCompare("a"), "a".localeCompare("a\u0301"));
console.log(["v10", "v9", "v009b", "v", "v0", "va"].sort((a, b) => a.localeCompare(b, "en", { numeric: true })).join(" "));
for (const sensitivity of ["base", "accent", "case", "variant"]) {
  console.log(sensitivity, "a".localeCompare("á", "en", { sensitivity }), "a".localeCompare("A", "en", { sensitivity }));
}

console.log(encodeURI("a b/é?\u{1F600}#"), encodeURIComponent("a/b'"), decodeURI("%2f%41%C3%A9"), unescape("%u0100%e9%u12%"));
console.log("\u0100".padStart(6, "ab"), "a".padEnd(4, "b\u0100"), "a".padEnd(2 ** 40, ""), "".repeat(2 ** 40).length, "ab".repeat(3));

for (const fail of [
  () => "ab".repeat(2 ** 28),
  () => "a".padStart(2 ** 40),
  () => "a".repeat(-1),
  () => "a".normalize("nfc"),
  () => String.fromCodePoint(0x110000),
  () => String.prototype.trim.call(null),
  () => encodeURI("\uD800"),
  () => decodeURIComponent("%C0%80"),
]) {
  try {
    fail();
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
