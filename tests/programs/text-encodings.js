// TextEncoder, TextDecoder, atob and btoa.
const attempt = (work) => { try { return work(); } catch (error) { return `${error.name}: ${error.message}`; } };
const encoder = new TextEncoder();
console.log(encoder.encode("aé€😀\ud800").join(), encoder.encode());
console.log([0, 2, 5, 9].map((size) => Object.values(encoder.encodeInto("aé😀", new Uint8Array(size))).join("/")));

const bytes = Uint8Array.of(0xef, 0xbb, 0xbf, 0x61, 0xef, 0xbb, 0xbf, 0xf0, 0x9f, 0x98, 0x80, 0xe2, 0x82, 0x62, 0xed, 0xa0, 0xc3);
const decoder = new TextDecoder(" UTF8 ");
const whole = decoder.decode(bytes);
console.log(escape(whole), new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.buffer).length, decoder);
const cuts = [...bytes.keys()].map((cut) =>
  decoder.decode(bytes.subarray(0, cut), { stream: true }) + decoder.decode(new DataView(bytes.buffer, cut)));
console.log(cuts.filter((text) => text === whole).length);
const strict = new TextDecoder("utf-8", { fatal: true });
console.log([strict.decode(Uint8Array.of(0xc3), { stream: true }), attempt(() => strict.decode())]);
console.log(attempt(() => new TextDecoder("nonsense")));

console.log(["", "a", "ab", "\xff\0é", "€", null].map((text) => attempt(() => btoa(text))).join("|"));
for (const text of ["YQ==", " Y\nQ ", "YR", "YQ=", "Y", "YQ==YQ==", "-_-_", "/wDp"]) console.log([attempt(() => atob(text))]);
