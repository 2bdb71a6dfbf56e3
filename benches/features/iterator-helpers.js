const SCALE = 10;
// Long lazy pipelines, and many short ones.

let checksum = 0;
const add = (number) => (checksum = (checksum * 31 + number) | 0);

function* naturals() {
  for (let i = 0; ; i++) yield i;
}

add(naturals().map((i) => i * 3).filter((i) => i % 2).drop(5).take(100000 * SCALE).reduce((sum, i) => (sum + i) | 0));
naturals().take(30000 * SCALE).flatMap((i) => [i, -i, 1]).forEach(add);

const digits = [3, 1, 4, 1, 5, 9, 2, 6];
for (let i = 0; i < 15000 * SCALE; i++) {
  add(digits.values().filter((digit) => digit > i % 9).toArray().length + digits.values().some((digit) => digit === i % 10));
}

console.log(checksum);
