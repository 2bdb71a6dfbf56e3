// Replacing the built-in `length` getter, with the same attributes, invalidates the inline cache.
const array = new Uint8Array(3);
const readLength = () => array.length;
console.log(readLength(), readLength());
const prototype = Object.getPrototypeOf(Uint8Array.prototype);
const descriptor = Object.getOwnPropertyDescriptor(prototype, "length");
Object.defineProperty(prototype, "length", { get: () => 7 });
const replacedLength = readLength();
Object.defineProperty(prototype, "length", descriptor);
console.log(replacedLength, readLength());
