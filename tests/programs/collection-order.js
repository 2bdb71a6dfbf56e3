// Random mutations during iteration, compared with a reference list that is never compacted.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const spellings = [(n) => n, (n) => n + 0.5, (n) => "key " + n, (n) => BigInt(n) << 64n];
for (const range of [3, 12, 80]) {
  const map = new Map(), model = [], readers = [];
  let steps = 0, faults = 0;
  for (let iteration = 0; iteration < 3000; iteration++) {
    const n = random(range), key = spellings[n % 4](n), entry = model.find((it) => it?.key === key);
    const choice = random(100), isGrowing = iteration % 600 < 300;
    if (map.get(key) !== entry?.value) faults++;
    if (choice < (isGrowing ? 55 : 10)) {
      map.set(key, iteration);
      if (entry) entry.value = iteration; else model.push({ key, value: iteration });
    } else if (choice < 70) {
      if (map.delete(key)) model[model.indexOf(entry)] = null;
    } else if (choice === 70 && iteration % 4 === 0) {
      map.clear();
      model.fill(null);
    } else {
      const slot = random(4), reader = (readers[slot] ??= { iterator: map.entries(), at: 0 });
      while (model[reader.at] === null) reader.at++;
      const expected = model[reader.at++], { value, done } = reader.iterator.next();
      if (value?.[0] !== expected?.key || value?.[1] !== expected?.value) faults++;
      if (done) readers[slot] = null; else steps++;
    }
  }
  console.log(range, steps, faults, map.size === model.filter(Boolean).length);
}

// Equal keys in different representations.
const long = "a long key that is stored as a concatenation";
const keys = [0, -0, 1, 0.5 + 0.5, NaN, 0 / 0, 2 ** 31, 2 ** 30 * 2, "1", 1n, 3n - 2n];
keys.push(long, long.slice(0, 30) + long.slice(30), ("Ā" + long).slice(1), (long + "!").slice(0, -1));
for (const padding of [0, 20]) {
  const set = new Set([...Array.from({ length: padding }, () => ({})), ...keys]);
  console.log(set.size - padding, Object.is([...set][padding], 0), keys.every((key) => set.has(key)));
}

// Evicting the oldest key, behind one that stays.
const cache = new Map([["pinned", 0]]);
for (let i = 0; i < 5000; i++) {
  cache.set(i, i);
  if (cache.size > 1000) {
    const order = cache.keys();
    order.next();
    cache.delete(order.next().value);
  }
}
console.log(cache.size, [...cache.keys()].slice(0, 3).join());

// A copy shares no storage with its original, which has deleted entries.
const numbers = new Set(Array.from({ length: 30 }, (_, i) => i));
for (let i = 0; i < 10; i++) numbers.delete(i * 2);
const rest = numbers.difference(new Set([1, 3, 29])).add(0);
console.log(numbers.size, [...rest].join());

for (const fail of [() => Map(), () => new Map([1]), () => new WeakMap().set(1), () => new WeakSet().add(Symbol.for("s"))]) {
  try { fail(); } catch (error) { console.log(`${error}`); }
}
