// Values that are shown at every turn, and never stop growing.
const list = [];
const table = {};
const map = new Map();
const count = (...all) => all.length;
for (let i = 0, text = ""; ; i++) {
  text += `item ${i}`;
  list.push({ i });
  table[`key${i}`] = i;
  map.set(i, list);
  count(table, map, text);
}
