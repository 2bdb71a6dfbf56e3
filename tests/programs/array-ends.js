// Insertion and removal at both ends agree with the generic algorithms on an array-like object.
let seed = 1;
const getRandom = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

function countMismatches(operationCount) {
  const array = Array.from({ length: 50 }, (_, index) => index);
  const model = { ...array, length: array.length };
  let mismatchCount = 0;
  for (let step = 0; step < operationCount; step++) {
    const items = Array.from({ length: getRandom(4) }, () => "item" + step);
    const [method, ...args] = [
      ["unshift", ...items],
      ["push", ...items],
      ["shift"],
      ["pop"],
      ["splice", getRandom(5), getRandom(4), ...items],
    ][getRandom(5)];
    if (String(array[method](...args)) !== String(Array.prototype[method].apply(model, args))) mismatchCount++;
    if (step % 16 === 0) delete array[step % 40], delete model[step % 40];
  }
  const { length, ...elements } = model;
  return mismatchCount + (length !== array.length) + (JSON.stringify({ ...array }) !== JSON.stringify(elements));
}
console.log(countMismatches(300));

// An inherited index is visible exactly while it exists.
for (const prototype of [Array.prototype, Object.prototype]) {
  for (const descriptor of [{ value: "data", writable: true, enumerable: true }, { get: () => "getter", set(value) {} }]) {
    const before = [0, , 2], after = [0, , 2];
    Object.defineProperty(prototype, 1, { ...descriptor, configurable: true });
    before.shift();
    delete prototype[1];
    after.shift();
    console.log(before, after, Array.prototype.length, countMismatches(40));
  }
}
