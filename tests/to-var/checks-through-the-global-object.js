// A script's functions can be called through the global object before its constants are initialized.
function show(action) {
  try { console.log(String(action())); } catch (error) { console.log(error.name); }
}
function readA() { return a; }
function readB() { return b; }
function readC() { return c; }
function readD() { return d; }
function viaThis() { return this.readA(); }
show(viaThis);
const a = 1;
show(function () { return (function () { return this; })()["read" + "B"](); });
const b = 2;
show(function () { return Function("return readC()")(); });
const c = 3;
show(readD);
let d;
console.log(viaThis(), readB(), readC(), readD());
