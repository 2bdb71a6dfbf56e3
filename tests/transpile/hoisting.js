"use strict";
use(a);
var a = 1, b, { c, d: [e] } = source;
let stays = 2;
function use(value) {
  "first directive";
  if (value) var f; else var g = 1, h = 2;
  for (var i = 0, j; i < 1; i++) { function inBlock() {} }
  for (var [k] of value) try {} catch (error) { var error = 1; }
  return () => { inner(); var local = 1; function inner() {} };
}
class Stays { static { count = 1; var count; } }
