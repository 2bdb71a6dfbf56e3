// A function that is moved or renamed keeps its original `name`.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
show(() => {
  const names = [];
  for (let n = 0; n < 1; n++) {
    const plain = function () { return n; }, arrow = () => n, type = class { static n = n; }, none = (0, () => n);
    let late, either, { fallback = () => n } = {}, __proto__ = () => n;
    late = () => late, either ??= () => either;
    const holder = { key: () => n, "a b": () => n, 7: () => n }, busy = { key: () => n, other: n + 1 };
    holder.member = () => n;
    names.push(plain, arrow, type, none, late, either, fallback, __proto__, ...Object.values(holder), busy.key);
  }
  return names.map((it) => it.name).join("|");
});
show(() => {
  const f = "outer";
  { let f = function () { return f; }; const first = f; f = "changed"; return first.name + first(); }
});
show(() => {
  const A = "outer";
  { const A = class { static seen = this.name; }; return A.seen; }
});
show(() => {
  const A = "outer";
  { class A { static self() { return A; } } const first = A; A = 1; return first.self().name; }
});
show(() => {
  const __proto__ = 1;
  { const __proto__ = null; return Object.keys({ __proto__ }); }
});
show(() => {
  const x = "outer";
  { let x; (x) = () => {}; return JSON.stringify(x.name); }
});
