// The update clause uses the next iteration's binding, which that iteration's body then modifies.
const readers = [];
for (let n = 0; n < 5; readers.push(() => n)) n++;
console.log(readers.map((read) => read()).join(" "));
