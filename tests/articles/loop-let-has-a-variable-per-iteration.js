// Each iteration of a let loop has its own binding, and each closure captures that of its iteration.
const readers = [];
for (let n = 0; n < 5; n++) readers.push(() => n);
console.log(readers.map((read) => read()).join(" "));
