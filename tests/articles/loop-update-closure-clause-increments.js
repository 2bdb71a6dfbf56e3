// The update clause captures the next iteration's variable, and then increments that same one.
const readers = [];
for (let n = 0; n < 5; readers.push(() => n), n++);
console.log(readers.map((read) => read()).join(" "));
