const SCALE = 10;
// Tokenising, templating, escaping and validating with regular expressions.

let checksum = 0;
const add = (number) => (checksum = (checksum * 31 + number) | 0);
const ENTITIES = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };

const lines = [];
for (let i = 0; i < 3000 * SCALE; i++) lines.push(`<li> {{user${i % 7}}} & item_${i} = 20${10 + (i % 20)}-0${1 + (i % 9)}-15; </li>`);
const text = lines.join("\n");

const token = /\s*(?:(\d+)|(\w+)|(\S))/y;
for (let match; (match = token.exec(text)); ) add(match[1] ? 1 : match[2] ? match[2].length : 3);
for (const { groups } of text.matchAll(/(?<year>\d{4})-(?<month>\d\d)/g)) add(groups.year - groups.month);

for (const line of text.split(/\r?\n/)) {
  add(line.replace(/[<>&]/g, (character) => ENTITIES[character]).length);
  add(line.replace(/\{\{(\w+)\}\}/, (_, name) => name.toUpperCase()).length);
  add(line.replace(/(\d+)-(\d+)-(\d+)/, "$3/$2/$1").length + line.replace(/\s+/g, "").length);
  add(line.match(/\w+/g).length + line.split(/\s*[=;]\s*/).length + line.search(/\d/));
  add(/item_\d*7 /.test(line));
  add(new RegExp(`user${line.length % 7}`, "i").test(line));
}

// This is quadratic if dropping a prefix copies the rest.
for (let rest = text.slice(0, text.length >> 3); rest; rest = rest.replace(/^.*\n?/, "")) add(rest.length);

console.log(checksum);
