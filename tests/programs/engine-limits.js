// Deep recursion works, and infinite recursion throws a catchable error.
const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
const throughCallback = (n) => (n === 0 ? 0 : [n].map(() => throughCallback(n - 1))[0] + 1);
console.log(depth(10000), throughCallback(1000));

const endless = {
  call: function again() { again(); },
  apply: function again() { again.apply(null, []); },
  construct: function Again() { new Again(); },
  getter: () => ({ get again() { return this.again; } }).again,
  callback: function again() { [1].forEach(again); },
  conversion: () => `${{ toString() { return `${this}`; } }}`,
  generator: () => [...(function* again() { yield* again(); })()],
  eval: function again() { eval("again()"); },
};
for (const [name, run] of Object.entries(endless)) {
  try {
    run();
  } catch (error) {
    console.log(name, error instanceof RangeError, error.message);
  }
}

let text = "x";
try {
  for (;;) text += text;
} catch (error) {
  console.log(error.name, error.message);
}

let list = null;
for (let i = 0; i < 100000; i++) list = { next: list, text: "item " + i };
let count = 0;
for (; list; list = list.next) count++;
console.log(count, eval("1" + "+1".repeat(20000)), eval("count" + "+count".repeat(20000)));
