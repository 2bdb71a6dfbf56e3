// The closures of a var loop all see its one variable, after the loop has finished with it.
var readers = [];
for (var n = 0; n < 5; n++) readers.push(() => n);
console.log(readers.map((read) => read()).join(" "));
