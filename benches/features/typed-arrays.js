const SCALE = 10;

// Bulk operations, many small views, and a binary format written and read through a DataView.
let checksum = 0;
const mix = (value) => (checksum = (checksum * 31 + value) | 0);

const samples = Float64Array.from({ length: 50000 * SCALE }, (_, index) => (index * 7919) % 10007);
const integers = new Int32Array(samples);
mix(samples.toSorted()[1000] + integers.map((it) => it >> 1).reduce((sum, it) => (sum + it) | 0, 0));
for (let round = 0; round < 20; round++) {
  const copy = integers.slice().fill(round, 0, 1000).copyWithin(1, 500).reverse();
  samples.set(copy);
  mix(copy.indexOf(round) + samples[round]);
}

const packet = new Uint8Array(64);
const view = new DataView(packet.buffer);
for (let round = 0; round < 50000 * SCALE; round++) {
  view.setUint32(0, round);
  view.setFloat64(8, round / 2, true);
  packet.set(packet.subarray(0, 16), 16);
  mix(view.getUint16(18) + view.getFloat64(24, true) + packet.slice(0, 4)[3]);
}

const growing = new ArrayBuffer(0, { maxByteLength: 2 ** 30 });
const tracking = new Uint8Array(growing);
for (let length = 1; length <= 20000 * SCALE; length++) {
  growing.resize(length);
  tracking[length - 1] = length;
}
mix(tracking.length + tracking.at(-1));
console.log(checksum);
