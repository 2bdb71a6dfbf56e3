const SCALE = 10;
// Small BigInts as counters and 64-bit hashes, and large ones in modular arithmetic.

let sum = 0n;
for (let i = 0n, end = BigInt(200000 * SCALE); i < end; i++) sum = (sum * 31n + i) % 1000000007n;

let hash = 0xcbf29ce484222325n;
for (let i = 0; i < 100000 * SCALE; i++) hash = ((hash ^ BigInt(i & 255)) * 0x100000001b3n) & 0xffffffffffffffffn;

const modulus = 2n ** 1279n - 1n;
let square = 3n;
for (let i = 0; i < 10000 * SCALE; i++) {
  square = (square * square + 1n) % modulus;
  if (i % 20 === 0) square = BigInt(square.toString());
}

console.log(String((sum + hash + square) % 1000000007n));
