const SCALE = 10;
// Counting, looking up and iterating, with each kind of key.
const words = Array.from({ length: 5000 }, (_, i) => "word" + i), nodes = words.map((name) => ({ name }));
let checksum = 0;
for (let round = 0; round < SCALE * 4; round++) {
  const counts = new Map(), seen = new Set(), squares = new Map();
  for (let i = 0; i < 10000; i++) {
    const at = (i * i + round) % words.length;
    counts.set(words[at], (counts.get(words[at]) ?? 0) + 1);
    if (!seen.has(nodes[at])) seen.add(nodes[at]);
    squares.set(i, i / 4);
  }
  for (const [word, count] of counts) checksum += word.length * count;
  squares.forEach((value) => (checksum += value));
  checksum += seen.intersection(new Set(nodes.slice(0, 1000))).size + new Map(counts).size;
}

// Many small ones.
for (let i = 0; i < SCALE * 20000; i++) checksum += new Set([i % 3, i % 5, i % 7]).size;

// Data on the side of short-lived objects, and a chain in which each value is the next key.
const extra = new WeakMap(), head = {};
for (let i = 0, link = head; i < SCALE * 5000; i++) {
  extra.set({}, [i]);
  extra.set(link, (link = {}));
}
for (let link = head; (link = extra.get(link)); ) checksum++;
console.log(checksum);
