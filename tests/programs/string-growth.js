// Appending or prepending in place never modifies other strings that share the buffer.
let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const pieces = ["a", "bc", "def", "é", "x".repeat(30), "ж"];
let checked = 0;
for (let round = 0; round < 40; round++) {
  const made = [["0123456789".repeat(3), [..."0123456789".repeat(3)]]];
  for (let step = 0; step < 60; step++) {
    const [text, model] = made[random(5) ? made.length - 1 : random(made.length)];
    const piece = () => pieces[random(round % 2 ? 5 : 6)], [first, last] = [piece(), piece()];
    const next = [
      () => [text + last, [...model, ...last]],
      () => [first + text, [...first, ...model]],
      () => [first + text + last, [...first, ...model, ...last]],
      () => [text.slice(1), model.slice(1)],
      () => [text.slice(0, -1), model.slice(0, -1)],
      () => (text.length < 200 ? [text + text, [...model, ...model]] : [text, model]),
    ][random(6)]();
    if (random(4)) next[0].charCodeAt(0);
    made.push(next);
  }
  checked += made.filter(([text, model]) => text === model.join("")).length;
}
console.log(checked);

// An object that serves as a queue keeps its few keys in order.
const queue = {};
for (let i = 0; i < 5000; i++) (queue[i] = i), delete queue[i - 3];
console.log(queue);
