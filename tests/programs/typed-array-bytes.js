// The methods that work on bytes must agree with those of arrays, which go element by element.
const numbers = [3, -1, 0, -0, NaN, 300, -Infinity, 1.5, 2 ** 31, -200, 3];
const bigints = [3n, -1n, 0n, 2n ** 63n, -200n, 3n];
const kinds = [
  Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array,
  Float16Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array,
];
const valuesFor = (Kind) => (Kind.name.startsWith("Big") ? bigints : numbers);
const show = (items) => Array.from(items, (it) => (Object.is(it, -0) ? "-0" : it)).join();

for (const Kind of kinds) {
  const values = valuesFor(Kind);
  const fresh = () => Kind.of(values[0], ...values, values[0]).subarray(1, -1);
  const calls = [["reverse"], ["slice", 1, -1], ["fill", values[0], 2, 4], ["copyWithin", 1, 0], ["with", -2, values[0]]];
  for (const needle of [3, 0, -0, NaN, 255, 300, 1.5, 2 ** 31, "3", ...bigints]) {
    calls.push(["indexOf", needle], ["lastIndexOf", needle], ["includes", needle]);
  }
  const differing = calls.filter(([name, ...args]) => {
    const [typed, plain] = [fresh(), [...fresh()]].map((it) => it[name](...args));
    return typeof plain === "object" ? show(typed) !== show(plain) : typed !== plain;
  });
  const miscopied = kinds.filter((it) => valuesFor(it) === values && show(new it(fresh())) !== show(new it([...fresh()])));
  console.log(Kind.name, show(fresh().sort()), differing.length, miscopied.length);
}

const bytes = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
new Uint16Array(bytes.buffer).set(bytes.subarray(0, 4));
console.log(show(new Uint16Array(bytes.buffer)));

const text = Uint8Array.from({ length: 100 }, (_, index) => index * 7).toBase64({ alphabet: "base64url" });
console.log(Uint8Array.fromBase64(text, { alphabet: "base64url" }).toHex().slice(-16));

for (const work of [
  () => new Uint8Array(-1),
  () => new ArrayBuffer(2 ** 52),
  () => new Int32Array(new ArrayBuffer(8), 1),
  () => new Int32Array(new ArrayBuffer(7)),
  () => bytes.set([1], 8),
  () => new DataView(bytes.buffer).getInt32(5),
]) {
  try {
    work();
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
