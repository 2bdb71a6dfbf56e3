// Long values are processed in chunks. Results must be correct across chunk boundaries.
const STEP = 3 << 16;
const seams = [STEP - 2, STEP - 1, STEP, STEP + 1, 2 * STEP - 1, 2 * STEP];
const report = (name, ...results) => console.log(name, results.flat().join());

for (const filler of ["a", "я"]) {
  const around = (at, part) => filler.repeat(at) + part + filler.repeat(2 * STEP + 50 - at);
  for (const needle of ["x", "xyz", "x".repeat(40), "x".repeat(STEP + 5)]) {
    const found = seams.map((at) => [around(at, needle).indexOf(needle), around(at, needle).lastIndexOf(needle)]);
    report("search", ...found, around(9, "").indexOf(needle), around(9, "").lastIndexOf(needle));
  }
  report("empty needle", around(0, "").indexOf("", 7), around(0, "").lastIndexOf(""));
  report("order", seams.map((at) => [around(at, "b") < around(at, "c"), around(at, "b") === around(at, "c")]));
  report("prefix", around(0, "") < around(0, filler), around(0, filler) < around(0, ""));
  report("case", seams.map((at) => around(at, "b").toUpperCase().indexOf("B")));
  report("pairs", seams.map((at) => new TextDecoder().decode(new TextEncoder().encode(around(at, "😀"))).indexOf("😀")));
  report("JSON", seams.map((at) => JSON.parse(JSON.stringify(around(at, "\n\ud800"))).indexOf("\n\ud800")));
}

const narrow = "ab".repeat(STEP + 1);
const wide = ("я" + narrow).slice(1);
report("keys", wide === narrow, new Set([wide, narrow, narrow + ""]).size, { [narrow]: 1 }[wide], narrow in {});
report("cycles", "abcde".repeat(STEP).slice(-7), "x".padStart(2 * STEP + 3, "123").slice(-5), [narrow, "я"].join().slice(-4));
report("base64", atob(btoa(wide + "é")) === narrow + "é", atob(" " + btoa(narrow)) === narrow, btoa(narrow).slice(-4));

const bytes = new Uint8Array(2 * STEP + 11).map((_, index) => index * 7 + (index >> 8));
const sum = (list) => [0, 1, ...seams, list.length - 1].map((at) => list[at]).join(" ");
report("copies", sum(bytes.slice(3)), sum(bytes.toReversed()), sum(bytes.slice().copyWithin(5, 0)), sum(bytes.slice().copyWithin(0, 5)));
report("sorts", sum(bytes.toSorted()), sum(new Int8Array(bytes).sort()), sum(new Float32Array(bytes).fill(-1, STEP, STEP + 9).sort()));
report("texts", Uint8Array.fromHex(bytes.toHex()).toBase64() === bytes.toBase64(), sum(Uint8Array.fromBase64(bytes.toBase64())));
report("buffers", sum(new Uint8Array(bytes.slice().buffer.transfer(3 * STEP))), sum(structuredClone(bytes)));

const list = Array.from(bytes.keys());
report("lists", sum(list.slice(1)), sum([0].concat(list)), sum([1, ...list]), seams.map((at) => [list.indexOf(at), list.lastIndexOf(at)]));
const sparse = Object.assign(list.slice(), { name: 1, 4e9: 2, 3e9: 3 });
report("sparse", sum(Object.keys(sparse)), Object.keys(sparse).slice(-3));

const big = (1n << 400_000n) / 7n + (1n << 600_000n);
report("BigInt", [2, 8, 16].map((radix) => BigInt({ 2: "0b", 8: "0o", 16: "0x" }[radix] + big.toString(radix)) === big), (-big).toString(32).length);

const zeros = "0".repeat(STEP);
const halfway = "9007199254740993";
const texts = [zeros, `-${zeros}.${zeros}`, `${halfway}.${zeros}`, `${halfway}.${zeros}1`, `.${zeros}25e${STEP + 1}`, `25${zeros}E-${zeros}${STEP}`];
const faulty = [`1${zeros}`, `1e-1${zeros}`, `${zeros}1e`, `.e${zeros}`, `${zeros}1x`, `${zeros}1.e+2`, `0x${zeros}f`, `--${zeros}`];
console.log([...texts, ...faulty].map((text) => [Number(text), parseFloat(text), parseInt(text)].join(" ")));
