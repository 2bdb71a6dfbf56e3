// A const loop cannot advance its variable, and a direct eval captures as a closure does.
const readers = [];
try {
  for (const n = 7; n < 9; n++) readers.push(() => n);
} catch (error) {
  console.log(error.name);
}
for (let n = 0; n < 3; n++) eval("readers.push(function () { return n; })");
console.log(readers.map((read) => read()).join(" "));
