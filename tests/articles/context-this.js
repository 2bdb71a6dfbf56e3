// A function's execution context binds this at creation. Arrows and eval use that of the enclosing scope.
var top = this;
function plain() { return this; }
function strict() { "use strict"; return this; }
var holder = { plain: plain, arrow: function () { return (() => this)(); }, evaluated: function () { return eval("this"); } };
console.log(plain() === top, strict() === undefined);
console.log(holder.plain() === holder, holder.arrow() === holder, holder.evaluated() === holder);
