// Each iteration has its own TDZ, and a closure from an iteration that exits early stays in it.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
show(function () {
  var reads = [];
  for (var n = 0; n < 3; n++) {
    reads.push(function () { return item; });
    if (n === 1) continue;
    const item = { n: n };
  }
  reads.forEach(function (read) { show(function () { return read().n; }); });
});
show(function () {
  for (var n = 0; n < 2; n++) switch (n) { case 0: let seen = "first"; case 1: console.log(seen); }
});
show(function () {
  var out = [];
  { let text = "stale"; }
  { let text; out.push(text); }
  for (let n = 0; n < 2; n++) { for (let k, m = 0; m < 1; m++) { out.push(k); k = n; } }
  return out.length + ":" + out.join("");
});
show(function () {
  var reads = [];
  for (let n = 0, first = function () { return n + later; }, later = 10; n < 2; n++) reads.push(first);
  return reads[0]() + " " + reads[1]();
});
show(function () {
  var reads = [];
  for (let n = 0; n < 2; n++) {
    let total = 0;
    for (let k = 0; k < 2; k++) { total += 1; reads.push(function () { return "" + n + k + total; }); }
  }
  return reads.map(function (read) { return read(); }).join();
});
show(function () {
  var reads = [];
  for (let n = 0; n < 2; n++) {
    let state = "open";
    try { reads.push(function () { return state + n; }); continue; } finally { state = "closed"; }
  }
  return reads[0]() + reads[1]();
});
show(function () {
  "use strict";
  var made = [];
  for (let n = 0; n < 2; n++) {
    made.push(even);
    function even(k) { return k ? odd(k - 1) : "even" + n; }
    function odd(k) { return k ? even(k - 1) : "odd" + n; }
  }
  return made[0](3) + made[1](2) + typeof even;
});
