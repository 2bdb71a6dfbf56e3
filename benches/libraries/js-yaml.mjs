// js-yaml writes and reads a list of records.
import { dump, load } from "./node_modules/js-yaml/dist/js-yaml.mjs";
import { digest, markdown } from "./inputs.js";

const lines = markdown.split("\n");
const records = Array.from({ length: 3000 }, (_, id) => ({
  id,
  title: lines[id % lines.length],
  price: id / 8,
  tags: ["a", "b: c", id % 2 === 0],
  owner: { name: `user ${id % 97}`, note: id % 5 ? null : lines.slice(id % 500, (id % 500) + 3).join("\n") },
}));
const text = dump(records);
console.log(digest(text), digest(JSON.stringify(load(text))));
