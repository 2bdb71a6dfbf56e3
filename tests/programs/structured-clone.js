// What structuredClone copies, in which order, and what it refuses.
Error.stackTraceLimit = 0;
const shared = { n: 1 };
const source = { shared, map: new Map([[shared, new Set([shared])]]), list: Object.assign([1, , 3], { x: 1 }) };
source.self = source;
const copy = structuredClone(source);
console.log(copy, copy.shared !== shared, copy.map.get(copy.shared).has(copy.shared));
console.log(structuredClone([new Date(0), /a/gy, Object(1n), new String("s"), -0, new (class Point { x = 1; })()]));
const error = structuredClone(Object.assign(new RangeError("m", { cause: shared }), { lost: 1 }));
console.log(error, error instanceof RangeError, structuredClone(new DOMException("m", "AbortError")).code);

const order = [];
const noisy = (name, value) => ({ get a() { order.push(name); delete this.b; return value; }, b: 1 });
console.log(structuredClone([noisy(1, noisy(2)), new Map([[noisy(3), noisy(4)]]), noisy(5)])[0], order);

const buffer = new ArrayBuffer(4, { maxByteLength: 8 });
new Uint8Array(buffer).set([1, 2, 3, 4]);
const [bytes, view] = structuredClone([new Uint8Array(buffer, 1), new DataView(buffer, 2, 1)], { transfer: [buffer] });
bytes.buffer.resize(5);
console.log(bytes, view.getUint8(0), view.buffer === bytes.buffer, buffer.detached);

const spare = new ArrayBuffer(1);
for (const args of [[() => 1], [Symbol("s")], [new WeakMap()], [new Proxy({}, {})], [buffer], [1, { transfer: [{}] }],
  [1, { transfer: [spare, spare] }], [Symbol(), { transfer: [spare] }]]) {
  try { structuredClone(...args); } catch (error) { console.log(error.name, error.code, error.message); }
}
console.log(spare.detached);
