// A write in the body is copied into the next iteration, also after continue; break ends the loop.
const readers = [];
search: for (let n = 0; n < 20; n++) {
  readers.push(() => n);
  if (n === 1) { n += 3; continue search; }
  if (n === 6) break search;
}
console.log(readers.map((read) => read()).join(" "));
