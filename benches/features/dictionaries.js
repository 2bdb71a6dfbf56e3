const SCALE = 10;
// Objects with many changing keys, and with integer keys that are far apart.
const counts = {};
const sparse = {};
const size = 20000 * SCALE;
let sum = 0;
for (let round = 0; round < 5; round++) {
  for (let i = 0; i < size; i++) {
    const word = "w" + ((i * 7919) % size);
    counts[word] = (counts[word] || 0) + 1;
    sparse[i * 1009] = i;
  }
  for (const word in counts) sum += counts[word];
  for (let i = 0; i < size; i += 2) {
    delete counts["w" + i];
    sum += i * 1009 in sparse;
  }
}
console.log(sum, Object.keys(counts).length);
