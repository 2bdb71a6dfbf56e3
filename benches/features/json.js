const SCALE = 10;
// Writing and reading one large document of like records, many small messages, and one wide object.

let checksum = 0;
const add = (number) => (checksum = (checksum * 31 + number) | 0);

const record = (id) => ({
  id,
  name: "user " + id,
  active: id % 3 === 0,
  score: id / 8,
  note: id % 10 ? "Nothing worth a remark was seen on this day." : 'Said "hello",\nthen left.',
  tags: ["red", "green", id % 7],
  address: { street: "Main Street", number: id % 200, flat: null },
});

const records = Array.from({ length: 2000 * SCALE }, (_, id) => record(id));
for (const [gap, title] of [[0, "plain"], [0, "wide \u20AC"], [2, "indented"]]) {
  const text = JSON.stringify({ title, records }, null, gap);
  add(text.length + JSON.parse(text).records.length);
}
for (const message of records) add(JSON.parse(JSON.stringify(message)).address.number);

const some = JSON.stringify(records.slice(0, 400 * SCALE), (key, value) => (key === "note" ? undefined : value));
add(JSON.parse(some, (key, value) => (key === "id" ? value + 1 : value)).at(-1).id);

// These are quadratic if each key is compared with all earlier ones.
const wide = {};
for (let i = 0; i < 4000 * SCALE; i++) wide["key" + i] = i;
add(Object.keys(JSON.parse(JSON.stringify(wide))).length);

console.log(checksum);
