// Elements move between dense and sparse storage without losing anything.
const backwards = [];
for (let i = 4999; i >= 0; i--) backwards[i] = i;
console.log(backwards.length, backwards.reduce((a, b) => a + b), Object.keys(backwards).slice(0, 3).join());

const huge = [1, 2];
huge[4294967294] = "last";
huge[4294967295] = "a name";
console.log(huge.length, Object.keys(huge).join());
huge.length = 1;
console.log(huge.length, Object.keys(huge).join());

const mixed = { b: 0, 900000: 0, a: 0, 7: 0, [-1]: 0, 1.5: 0 };
console.log(Object.keys(mixed).join());

const guarded = [1, 2, 3, 4];
Object.defineProperty(guarded, 1, { configurable: false });
guarded.length = 0;
console.log(guarded.join(), Reflect.set(Object.freeze([1]), 0, 2), Reflect.deleteProperty(Object.seal([1]), 0));

const queue = [];
let sum = 0;
for (let i = 0; i < 3000; i++) {
  queue.push({ i }, { i });
  sum += queue.shift().i;
}
console.log(sum, queue.length, queue[0].i);

const seen = [];
const changing = { a: 1, b: 2, c: 3, __proto__: { b: 0, inherited: 0 } };
for (const key in changing) {
  seen.push(key);
  delete changing.c;
  changing.added = 1;
}
console.log(seen.join());

let text = "";
const stages = [];
for (let i = 0; i < 200; i++) {
  text += i === 120 ? "→" : i;
  if (text[text.length - 1] === "9") stages.push(text, text + "!");
}
console.log(stages.map((stage) => stage.length + stage.slice(-2)).join(" "));
console.log(eval("'\ud800'").charCodeAt(0), eval("/\udc00/").source.charCodeAt(0));
