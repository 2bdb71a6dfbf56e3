// Variables are stored in registers, and must still be read and written in source order.
const show = (...values) => console.log(JSON.stringify(values));
const fail = () => {
  throw new Error();
};

(function operands() {
  let a = 1, list = [10, 20, 30], i = 0;
  show(a + (a = 5), a++ + a++, a, (a += a += 2), a < (a = 100));
  list[i] = i = 2;
  list[i++] = i++;
  show(list, i);
  let o = { v: 1 }, first = o;
  o.v = o = { v: 2 };
  show(first, o);
  a = a++;
  i = i-- - --i;
  show(a, i);
})();

(function targetsKeepTheirValueUntilTheEnd() {
  let x = "old";
  x = { inner: x, [x]: x };
  show(x);
  x = 0;
  x = [x || "fallback", x, ...[x]];
  show(x);
  x = "old";
  x = `${x}-${x}`;
  x = null || x;
  show(x);
  for (const attempt of [0, 1, 2, 3]) {
    let kept = "kept";
    try {
      if (attempt === 0) kept = 0 || fail();
      if (attempt === 1) kept = [1, ...fail()];
      if (attempt === 2) kept = String(1) + fail();
      if (attempt === 3) kept = { a: 1 }?.b.c;
    } catch {}
    show(kept);
  }
})();

(function patterns() {
  let a = [1, 2], b;
  [a, b] = a;
  show(a, b);
  let o = { o: 1, p: 2 }, p;
  ({ o, p } = o);
  show(o, p);
})();

function staleVariables(path) {
  if (path === 1) var one = 1;
  try {
    if (path === 2) fail();
    var two = 2;
  } catch {}
  switch (path) {
    case 3:
      var three = 3;
    default:
      show(one, two, three);
  }
  for (var iteration = 0; iteration < 2; iteration++) {
    show(later);
    var later = iteration;
  }
}
[1, 2, 3].forEach((path) => staleVariables(path, "surplus", "arguments", "lie", "in", "registers"));

(function calls() {
  const o = { f() { return this === o; }, 0() { return this === o; } };
  let key = "f", target = o;
  show(o[key](), o[0](), (o?.[key])(), target[(target = null, key)](), (0, o.f)(), [o][0][key + ""]());
})();

(function mappedArguments(a, b) {
  a = "written";
  arguments[1] = "through arguments";
  show(arguments[0], b, arguments.length);
})(1, 2, 3);

show([-1, -0, 0, 1.5, 2, 3, "2", 2 ** 32 + 2, NaN].map((value) => {
  switch (value) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: case 2: return "three";
    default: return "other";
  }
}));
show(Object.is(-5 % 5, -0), Object.is(0 * -3, -0), 2147483647 + 1, -2147483648 - 1, 65536 * 65536, -(-2147483648), -1 >>> 0);

function literal() {
  return { list: [1, [2]], nested: { n: 0 } };
}
for (let i = 0; i < 4; i++) {
  const copy = literal();
  copy.list[1].push(i);
  copy.nested.n++;
  show(copy);
}
