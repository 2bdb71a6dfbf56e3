// The clone of a SharedArrayBuffer is another object over the same memory.
const original = new SharedArrayBuffer(4, { maxByteLength: 8 });
original.label = "original";
const [clone, sameClone] = structuredClone([original, original]);
console.log(clone === original, clone === sameClone, clone.label, clone.maxByteLength);

const originalView = new Uint8Array(original);
const cloneView = new Uint8Array(structuredClone(clone));
originalView.set([1, 2, 3, 4]);
clone.grow(6);
console.log(original.byteLength, cloneView.join());

cloneView.set(originalView.subarray(0, 4), 1);
console.log(originalView.join());
new Uint16Array(clone).set(originalView.subarray(1, 4));
console.log(originalView.join());
originalView.constructor = { [Symbol.species]: function () { return cloneView; } };
console.log(originalView.slice(2).join());

original.constructor = { [Symbol.species]: function () { return clone; } };
try { original.slice(); } catch (error) { console.log(error.name); }

// The clone keeps the memory alive after the original is unreachable.
const survivor = structuredClone(new Int32Array(new SharedArrayBuffer(8)).fill(7));
Array.from({ length: 100 }, () => new Int32Array(2));
console.log(survivor.join());
