const SCALE = 10;
// Building, slicing and searching text beyond Latin-1.

const WORDS = ["привет", "Μήνυμα", "世界", "שלום", "🙂 ok", "naïve", "Łódź"];
let checksum = 0;
let text = "";
for (let i = 0; i < 20000 * SCALE; i++) text += `${WORDS[i % 7]} ${i % 100}, `;

for (let i = 0; i < text.length; i++) checksum = (checksum * 31 + text.charCodeAt(i) + (text[i] === "世")) | 0;
for (const character of text) checksum ^= character.codePointAt(0);
for (let at = text.indexOf("שלום"); at >= 0; at = text.indexOf("שלום", at + 1)) checksum ^= at;
for (const part of text.split(", ")) {
  checksum += (part.slice(1, -1) + part.toUpperCase()).replace(" ", "—").trim().toLowerCase().length;
}
console.log(checksum);
