const SCALE = 10;

// Work at the ends of a long array, and filling one backwards: none of it may take quadratic time.
const length = 2500 * SCALE;
let checksum = 0;

const queue = Array.from({ length }, (_, index) => index);
for (let round = 0; round < length; round++) queue.push(queue.shift() + 1);
while (queue.length > length / 2) checksum = (checksum + queue.splice(0, 1)[0]) | 0;
while (queue.length > 0) checksum = (checksum + queue.pop()) | 0;

for (let round = 0; round < 20; round++) {
  const backwards = [];
  for (let index = length - 1; index >= 0; index--) backwards[index] = index;
  while (backwards.length > 0) checksum = (checksum + backwards[backwards.length - 1] + --backwards.length) | 0;
}
console.log(checksum);
