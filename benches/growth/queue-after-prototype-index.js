const SCALE = 10;

// Works at both ends of an array after a prototype has gained and lost an indexed property.
const length = 5000 * SCALE;
let checksum = 0;

for (const prototype of [Array.prototype, Object.prototype]) {
  for (const descriptor of [{ value: 1, writable: true, enumerable: true }, { set: () => {} }]) {
    Object.defineProperty(prototype, 0, { ...descriptor, configurable: true });
    delete prototype[0];
    const queue = [];
    for (let index = 0; index < length; index++) queue.unshift(index), queue.push(index), queue.splice(1, 0, index);
    while (queue.length > 0) checksum = (checksum + queue.shift() + queue.splice(0, 1)[0] + queue.pop()) | 0;
  }
}
console.log(checksum);
