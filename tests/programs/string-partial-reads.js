// Partial reads of a concatenation agree with the same reads of a flat copy.
let seed = 1;
const getRandom = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const reads = [
  (text, start) => text[start],
  (text, start) => text.at(-start),
  (text, start) => text.charAt(start),
  (text, start) => text.charCodeAt(start),
  (text, start) => text.codePointAt(start),
  (text, start) => Object(text)[start],
  (text, start, end) => text.slice(start, end),
  (text, start, end) => text.substring(start, end).slice(1, -1),
  (text, start) => text.substr(start, 30),
  (text, start, end, flat) => text.startsWith(flat.substr(start, 40), start),
  (text, start, end, flat) => text.endsWith(flat.slice(start, end), end),
  (text, start) => text.startsWith("bc", start) + " " + text.endsWith("bc", start),
  (text) => text.indexOf("!"),
];

for (const pieces of [["a", "bc", "é", "0123456789".repeat(3)], ["bc", "ж", "\ud83d", "\ude00", "x".repeat(26)]]) {
  for (const prependPercentage of [0, 50, 100]) {
    let text = "start".repeat(220), mismatchCount = 0;
    const parts = [text], snapshots = [];
    for (let step = 0; step < 250; step++) {
      const piece = pieces[getRandom(pieces.length)];
      if (getRandom(100) < prependPercentage) (text = piece + text), parts.unshift(piece);
      else (text += piece), parts.push(piece);
      if (step % 25 === 0) snapshots.push([text, parts.join("")]);
      const [prefix, suffix] = [["", "!"], ["<", ""], ["<", "\ude00!"]][getRandom(3)];
      const flat = [prefix, ...parts, suffix].join("");
      const getIndex = () => [getRandom(40) - 1, flat.length + 1 - getRandom(40), getRandom(flat.length)][getRandom(3)];
      const temporary = `${prefix}${text}${suffix}`;
      for (let readCount = 1 + getRandom(3); readCount > 0; readCount--) {
        const read = reads[getRandom(reads.length)], args = [getIndex(), getIndex(), flat];
        if (!Object.is(read(temporary, ...args), read(flat, ...args))) mismatchCount++;
      }
    }
    console.log(text.length, mismatchCount, snapshots.every(([actual, expected]) => actual === expected));
  }
}
