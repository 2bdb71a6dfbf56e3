// Reads the trace that html.rs embeds in the page: JSON Lines, gzipped and base64-encoded if large.

import { Reader } from "./recording.js";

/** @param {string} text */
export async function readEmbeddedTrace(text) {
  const reader = new Reader();
  if (text.trimStart().startsWith("{")) return reader.read(text).finish();
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const chunks = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(new TextDecoderStream());
  await chunks.pipeTo(new WritableStream({ write: (chunk) => void reader.read(chunk) }));
  return reader.finish();
}
