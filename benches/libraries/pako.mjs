// pako compresses and expands source text.
import { deflate, inflate } from "./node_modules/pako/dist/pako.mjs";
import { javascript } from "./inputs.js";

const bytes = Uint8Array.from(javascript, (character) => character.charCodeAt(0));
for (const level of [1, 3, 6, 9]) {
  const packed = deflate(bytes, { level });
  console.log(level, packed.length, inflate(packed).every((byte, index) => byte === bytes[index]));
}
