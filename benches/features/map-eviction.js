const SCALE = 10;
// Patterns that go quadratic where deleted entries are walked over, or all entries are moved.
const SIZE = SCALE * 10000;
let checksum = 0;

// A cache that evicts its least recently used key.
const cache = new Map();
for (let i = 0, seed = 1; i < SIZE * 6; i++) {
  const key = (seed = (seed * 48271) % 2147483647) % (SIZE * 2);
  if (cache.delete(key)) checksum++;
  cache.set(key, i);
  if (cache.size > SIZE) cache.delete(cache.keys().next().value);
}

// The same behind an entry that stays.
const queue = new Set(cache.keys());
while (queue.size > 1) {
  const [, second] = queue;
  queue.delete(second);
  checksum += second % 3;
}

// A work list that shrinks and grows while it is iterated.
const work = new Set(cache.keys());
for (const item of work) {
  work.delete(item);
  if (item >= 0) work.add(-1 - item);
  checksum++;
}

// A table that was once large, and is now cleared often.
for (let i = 0; i < SIZE; i++) {
  cache.clear();
  checksum += cache.set(i, i).size;
}
console.log(checksum);
