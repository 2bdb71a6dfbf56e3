// The source text of an `eval` is lowered if it is a literal, and scanned if it is statically known.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
show(function () { const fixed = 1; return eval("fixed + " + "1"); });
show(function () { const fixed = 2, text = "fixed * 2"; return eval(text); });
show(function () { var x = "outer"; eval("let x = 'inner'; var seen = x;"); return x + seen; });
show(function () { "use strict"; var x = "outer"; return eval("const x = 'inner'; x") + x; });
show(function () { var TypeError = 0; eval("const c = 1; c = 2;"); });
show(function () { return eval("var reads = []; for (let n = 0; n < 2; n++) reads.push(function () { return n; }); reads[0]()"); });
show(function () { return eval("1; { let quiet = 2; }"); });
show(function () { var eval = String; return eval("let untouched"); });
