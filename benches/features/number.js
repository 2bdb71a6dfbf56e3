const SCALE = 10;
// Writing and reading numbers, as reports and parsers do.

let checksum = 0;
const add = (number) => (checksum = (checksum * 31 + number) | 0);

for (let i = 1; i < 40000 * SCALE; i++) {
  const price = i / 7;
  add(price.toFixed(2).length + price.toPrecision(6).length + i.toString(16).length + String(price).length);
  add(parseInt(i + "px") + parseInt(i.toString(36), 36) + parseFloat(i + ".25em") * 4 + Number(String(i)));
  add(Number.isInteger(price) + isNaN(price));
}

console.log(checksum);
