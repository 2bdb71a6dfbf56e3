// Top-level vars and functions are properties of the global object from the start. A let is none,
// and cannot be read before its declaration.
console.log("count" in this, count, typeof this.tally, "limit" in this);
try { limit; } catch (error) { console.log(error.name); }
var count = 1;
let limit = 2;
function tally() {}
console.log(this.count, this.limit, limit, this.String === String);
