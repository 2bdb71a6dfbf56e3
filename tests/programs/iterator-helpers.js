function* count(name, limit = Infinity) {
  try {
    for (let i = 0; i < limit; i++) yield i;
  } finally {
    console.log("closed", name);
  }
}

// Values made in one stage survive the others, and stopping early closes the inner iterator first.
const words = count("outer").map((i) => ({ i })).filter(({ i }) => i % 2).drop(1).flatMap(({ i }) => count(i, i).map((j) => `${i}.${j}`));
console.log(words.take(5).reduce((all, word) => [...all, word], []).join());
for (const value of Iterator.concat(["a"], count("second"), count("never opened"))) if (value === 1) break;

const reentrant = [1].values().map(() => reentrant.next());
for (const attempt of [() => reentrant.next(), () => [].values().take(-1), () => [].values().reduce(Object), () => new Iterator()]) {
  try { attempt(); } catch (error) { console.log(String(error)); }
}
