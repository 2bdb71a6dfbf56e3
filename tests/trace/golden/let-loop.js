// Five closures, each with an environment of its own.
const lamps = [];
for (let floor = 0; floor < 5; floor++) {
  lamps[floor] = () => floor;
}
console.log(lamps[3]());
