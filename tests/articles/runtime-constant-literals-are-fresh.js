// A literal made of constants may be stored once, but each evaluation gives a new object.
function defaults() { return { sizes: [1, 2], name: "plain" }; }
var changed = defaults();
changed.sizes.push(3);
changed.name = "changed";
console.log(defaults().sizes.join(), defaults().name, defaults().sizes === defaults().sizes);
