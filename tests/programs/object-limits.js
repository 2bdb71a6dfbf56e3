// Enumerating the indices of a huge typed array or string would take many times its own memory.
// The limit is this engine's own, so the expected output is not Node's.
for (const huge of [new Uint8Array(2 ** 25 + 1), "x".repeat(2 ** 25 + 1)]) {
  try { Object.keys(huge); } catch (error) { console.log(`${error}`); }
}
