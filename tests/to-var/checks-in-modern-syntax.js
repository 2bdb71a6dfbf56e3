// Defaults, optional chains and logical assignments may skip a check, and patterns run after their value.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
show(() => { f(); let x = 1; function f() { null?.[x]; return x; } });
show(() => { f(); let x = 1; function f() { 1 ?? x; return x; } });
show(() => { f(); let x = 1; function f(a = 1) { a ||= x; return x; } });
show(() => { f(1); let x = 1; function f(a = x) { return x; } });
show(() => { f(); let x = 1; function f() { var [a = x] = [1]; return x; } });
show(() => { f(); let x = 1; function f() { var { a = x } = { a: 1 }; return x; } });
show(() => { f(); let x = 1; function f(a) { ({ a = x } = { a: 1 }); return x; } });
show(() => { f(); let x = 1; function f(a) { ({ [x]: a } = console.log(typeof x)); } });
show(() => { f(); let x = 1; function f() { [x] = [console.log("value first")]; } });
show(() => { f(); let x = 1; function f() { class A { y = x; } return x; } });
show(() => { f(); let x = 1; function f() { for (x of []); return "no turn"; } return x; });
show(() => { f(); const x = 1; function f() { x &&= 2; } });
show(() => { const x = 0; x &&= 2; return x; });
show(() => { const x = { valueOf() { console.log("converted"); return 1; } }; x++; });
show(() => { const A = class { static self = A; }; });
show(() => { const A = class B { static get() { return A; } static self = B.get(); }; });
show(() => { const o = { get p() { return x; } }, { p } = o, x = 1; });
show(() => { const o = { toString() { return x; } }; `${o}`; const x = "a"; });
show(() => { const it = { *[Symbol.iterator]() { yield x; } }, all = [...it], x = 1; });
show(() => { const o = { get p() { return x; } }, copy = { ...o }, x = 1; });
show(() => { const o = { toString: () => x }, keyed = { [o]: 1 }, x = "a"; });
show(() => { function* g() { yield () => x; let x = 1; } return g().next().value(); });
show(() => { const f = (() => { return () => x; const x = 1; })(); return f(); });
show(() => { function P() {} const h = { get: () => x }; class A extends new Proxy(P, h) {} const x = null; });
