// A strict eval keeps its declarations but can assign its caller's variables. An indirect one is global.
var name = "global";
(function () {
  "use strict";
  var name = "local";
  eval("var secret = 1; name = 'assigned'");
  console.log(typeof secret, name);
  console.log((0, eval)("var published = 2; name"));
})();
console.log(published);
