// Whether a name is local or global is known before running, unless eval or with can change it.
var colour = "global";
function fixed() { return colour; }
function evaluated(text) { eval(text); return colour; }
function within(object) { with (object) return colour; }
console.log(fixed(), evaluated(""), evaluated("var colour = 'local'"), evaluated(""));
console.log(within({}), within({ colour: "property" }), colour);
