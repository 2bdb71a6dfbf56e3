const SCALE = 10;
// Scanning, cutting, searching and rebuilding text, as parsers and formatters do.

const WORDS = ["alpha", "Beta", "gamma", "DELTA", "épsilon", "zeta", "eta", "theta"];
let checksum = 0;
const add = (number) => (checksum = (checksum * 31 + number) | 0);

const lines = [];
for (let i = 0; i < 4000 * SCALE; i++) lines.push(`  ${WORDS[i % 8]},${i},${WORDS[(i * 5) % 7]} ${WORDS[i % 3]},end `);
const text = lines.join("\n");

for (let i = 0; i < text.length; i++) add(text.charCodeAt(i) + (text.charAt(i) === "," ? 1 : 0));
for (const character of text) checksum += character.length;
for (let at = text.indexOf("gamma"); at >= 0; at = text.indexOf("gamma", at + 1)) add(at);

for (const line of text.split("\n")) {
  const [name, number, rest] = line.trim().split(",");
  add(name.toUpperCase().length + rest.toLowerCase().lastIndexOf("a") + number.padStart(8, "0").length);
  add(line.slice(2, -2).substring(3).replace("end", "$&!").length + line.replaceAll(",", ", ").length);
  add(line.startsWith("  a") + line.endsWith("d ") + line.includes("eta") + "-".repeat(name.length).length);
  add(decodeURIComponent(encodeURIComponent(line)).length + String.fromCharCode(65 + (line.length % 26)).length);
}

// These are quadratic if a substring copies, or if reading a growing string flattens it anew.
for (let rest = text; rest.includes("\n"); rest = rest.slice(rest.indexOf("\n") + 1)) add(rest.length);
let grown = "";
for (let i = 0; i < 5000 * SCALE; i++) {
  grown += WORDS[i % 8];
  add(grown.charCodeAt(grown.length >> 1));
}

console.log(checksum);
