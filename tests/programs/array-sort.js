let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

const shapes = {
  random: () => random(50),
  ascending: (index) => index,
  descending: (index) => -index,
  sawtooth: (index) => index % 70,
  equal: () => 0,
};
for (const [name, keyAt] of Object.entries(shapes)) {
  const results = [0, 1, 2, 63, 64, 65, 97, 300].map((length) => {
    const sorted = Array.from({ length }, (_, index) => [keyAt(index), index]).sort((a, b) => a[0] - b[0]);
    const inOrder = (item, at) => at === 0 || (item[0] - sorted[at - 1][0] || item[1] - sorted[at - 1][1]) > 0;
    return sorted.length === length && sorted.every(inOrder);
  });
  console.log(name, results.join());
}

for (const sign of [1, -1]) {
  let calls = 0;
  Array.from({ length: 500 }, (_, index) => sign * index).sort((a, b) => (calls++, a - b));
  console.log("comparisons when presorted:", calls);
}

// An inconsistent comparator loses nothing, and one that throws changes nothing.
const numbers = Array.from({ length: 200 }, (_, index) => index);
console.log(new Set(numbers.toSorted(() => random(3) - 1)).size);
console.log([3, 1, 2, 5, 4].sort((a, b) => a > b).join());
const untouched = [3, 1, 2];
try {
  untouched.sort(() => {
    throw new Error("stop");
  });
} catch {
  console.log(untouched.join());
}
console.log(Object.entries([10, undefined, 9, , "é", "😀", "\uffff", null, [1]].sort()).join(" "));
