// A `var` must shadow nothing that the block's binding didn't shadow.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
var shared = "global";
show(function () { { let shared = "block"; } return shared; });
show(function () { { let shared = "block"; } return (function () { return shared; })(); });
show(function self() { { let self = 1; } return typeof self; });
show(function () { { let arguments = 1; } return typeof arguments; });
show(function () { let arguments; return typeof arguments; });
show(function () { { let undefined = 1; for (var n = 0; n < 2; n++) { let x; if (n) return typeof x; x = n; } } });
show(function () { try { throw "caught"; } catch (e) { { let e = "block"; } return e; } });
show(function () { { let x = 1; } x = 2; return delete x; });
show(function () { var x_2 = "taken", x = 0; { let x = 1; return x + x_2; } });
show(function () { var read; { let x = "first"; read = function () { return x; }; } { let x = "second"; } return read(); });
show(function () { var x = "outer"; switch (x) { case "outer": let x = "inner"; return x; } });
show(function () { var dead_zone = 0, ReferenceError = 0; (function () { x; })(); let x; });
show(function () { var item = "mine", out = []; for (let key in { a: 1 }) out.push(function () { return key += item; }); return out[0](); });
show(function () { var value = "mine"; for (let n = 0; n < 1; n++) return (function () { return value + ++n; })(); });
