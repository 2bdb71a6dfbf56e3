const SCALE = 10;
// Making, reading, moving, writing and parsing dates. The checksum is the same in every time zone.

let checksum = 0;
const add = (number) => (checksum = (checksum * 31 + number) | 0);

for (let i = 0; i < 25000 * SCALE; i++) {
  const date = new Date(2000 + (i % 40), i % 12, 1 + (i % 28), 12, i % 60);
  date.setDate(date.getDate() + 45);
  add(date.getFullYear() + date.getMonth() + date.getDate() + date.getDay() + date.getHours() + date.getMinutes());
  const instant = new Date(Date.UTC(1990, 0, 1) + i * 12345678);
  add(Date.parse(instant.toISOString()) % 1000003);
  if (i % 4 === 0) add(new Date(instant.toUTCString()).getUTCDate() + date.toDateString().length);
}

console.log(checksum);
