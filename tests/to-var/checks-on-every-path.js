// A check that may have been skipped proves nothing about the next use.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
show(function () { f(false); let x = 1; function f(c) { c && x; return x; } });
show(function () { f(false); let x = 1; function f(c) { c ? x : 0; return x; } });
show(function () { f(false); let x = 1; function f(c) { if (c) x; else return x; } });
show(function () { f(false); let x = 1; function f(c) { while (c) x; return x; } });
show(function () { f(); let x = 1; function f() { try { x; } catch (e) {} return x; } });
show(function () { f(); let x = 1; function f() { try { x; } catch (e) { return x; } } });
show(function () { f(); let x = 1; function f() { a: { break a; x; } return x; } });
show(function () { f(); let x = 1; function f() { do { continue; x; } while (x); } });
show(function () { f(); let x = 1; function f() { for (var n = 0; n < 1; n++, x) { continue; x; } } });
show(function () { f(); let x = 1; function f() { switch (1) { case 0: x; case 1: return x; } } });
show(function () { f(); let x = 1; function f() { switch (1) { case 1: return x; case x: } } });
show(function () { f(); let x = 1; function f() { delete x; return x; } });
show(function () { f(); let x = 1; function f() { (function () { x; }); return x; } });
show(function () { f(); let x = 1; function f() { g(); x; function g() { console.log(typeof x); } } });
show(function () { f(); let x = 1; function f() { x = console.log("value first"); } });
show(function () { f(); let x = 1; function f() { x += console.log("never"); } });
show(function () { f(); let x = 1; function f() { x = x; } });
show(function () { try { f(); } catch (e) {} let x; function f() { x = 5; } return x; });
