function attempt(work) {
  try {
    console.log(work());
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}

attempt(() => new Array(-1));
attempt(() => new Array(2 ** 32));
attempt(() => new Array(2 ** 32 - 1).join("ab"));
attempt(() => Array.prototype.toReversed.call({ length: 2 ** 32 }));
attempt(() => [].reduce(() => 0));
attempt(() => [1].with(1, 0));
attempt(() => Object.freeze([1]).push(2));

const huge = [];
huge[2 ** 32 - 2] = "last";
console.log(huge.length, huge.lastIndexOf("last"), huge.slice(-2).join(), huge.pop(), huge.length);

const cycle = [1, 2];
cycle.push([cycle, 3]);
console.log(cycle.join("-"), String(cycle));
attempt(() => cycle.flat(Infinity));

const queue = [];
let total = 0;
for (let round = 0; round < 2000; round++) {
  queue.push(round, round);
  total += queue.shift();
  if (round % 7 === 0) total += queue.splice(1, 1).length;
}
console.log(queue.length, total);
