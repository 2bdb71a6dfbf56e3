"use strict";
const LIMIT = 10;

function summarize(rows) {
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    const { price, count } = rows[i];
    let note;
    if (count > LIMIT) {
      const total = price * LIMIT;
      note = total;
    }
    total += price * count;
  }
  for (const row of rows) {
    const text = String(row);
    print(text);
  }
  return total;
}

for (let i = 0; i < 3; i++) summarize([]);
