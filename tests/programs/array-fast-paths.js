// Each method must do to a plain array what it does through a proxy, which no fast path accepts.
const starts = [[], [1], [3, 1, 2], [1, , 3, , ], [0, -0, NaN, undefined, , "a", 1.5, 2 ** 31], [[1, [2]], 5, [, 6]]];
const calls = [
  ["push"], ["push", 7], ["push", 7, 8, 9, 10], ["pop"], ["shift"], ["unshift"], ["unshift", 7, 8],
  ["splice"], ["splice", 1], ["splice", 0, 1], ["splice", 1, 1], ["splice", 1, 2, 7], ["splice", -1, 0, 7, 8],
  ["slice"], ["slice", 1, -1], ["slice", 3, 1], ["concat", [7, , 8], 9], ["reverse"], ["fill", 7, 1, -1],
  ["copyWithin", 1, 0], ["copyWithin", 0, 2], ["sort"], ["toSorted"], ["toReversed"], ["toSpliced", 1, 1, 7, 8],
  ["flat"], ["flat", Infinity], ["join", "-"], ["map", (x) => [x]], ["filter", (x) => x], ["flatMap", (x) => [x, x]],
];
for (const needle of [0, NaN, undefined, "a", 1.5, 3, 2 ** 31]) {
  calls.push(["indexOf", needle], ["lastIndexOf", needle, -2], ["includes", needle]);
}

function show(value) {
  if (!Array.isArray(value)) return Object.is(value, -0) ? "-0" : String(value);
  return `[${value.length}|${Object.keys(value).map((key) => `${key}:${show(value[key])}`)}]`;
}

function compareAll() {
  let same = 0;
  for (const start of starts) {
    for (const [name, ...args] of calls) {
      const [fast, slow] = [(it) => it, (it) => new Proxy(it, {})].map((wrap) => {
        const array = [];
        array.length = start.length;
        Object.assign(array, start);
        return `${show(wrap(array)[name](...args))} ${show(array)}`;
      });
      if (fast === slow) same++;
      else console.log(name, show(start), fast, slow);
    }
  }
  return same;
}

console.log(compareAll());
Array.prototype[1] = "inherited";
console.log(compareAll());
delete Array.prototype[1];

// A callback or a conversion may change the array under the method.
const shrinking = (array) => ({ valueOf: () => ((array.length = 1), 0) });
for (const name of ["slice", "splice", "toSpliced", "copyWithin"]) {
  const array = [1, 2, 3, 4];
  console.log(name, show(array[name](shrinking(array), 2)), show(array));
}
const drained = [5, 4, 3, 2, 1];
console.log(show(drained.sort((a, b) => (drained.pop(), a - b))));
console.log(show([1, 2, 3, 4].map((item, _, array) => (array.shift(), item))));
