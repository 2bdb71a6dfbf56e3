const SCALE = 10;

// Copies of one large value and of many small ones, and text through UTF-8 and base64.
let checksum = 0;
const mix = (value) => (checksum = (checksum * 31 + value) | 0);

const rows = Array.from({ length: 10000 * SCALE }, (_, id) => ({ id, tags: ["a", id], seen: new Set([id]) }));
mix(structuredClone(rows).at(-1).id);
for (let round = 0; round < 10000 * SCALE; round++) mix(structuredClone(rows[round]).tags[1]);

const bytes = new TextEncoder().encode("plain text, é and 😀 ".repeat(20000 * SCALE));
const decoder = new TextDecoder();
for (let at = 0; at < bytes.length; at += 101) {
  mix(decoder.decode(bytes.subarray(at, at + 101), { stream: true }).length);
}
mix(atob(btoa("binary\xff".repeat(200000 * SCALE))).length);
console.log(checksum);
