const SCALE = 10;
// What utility libraries do all day: listing, merging, classifying and defining properties.
const { hasOwnProperty, toString } = Object.prototype;
const defaults = { host: "localhost", port: 80, secure: false, retries: 3, tags: [], timeout: null };
const base = { describe() { return this.id; } };
let checksum = 0;
for (let i = 0; i < SCALE * 10000; i++) {
  const options = Object.assign({}, defaults, { port: i, path: "/" });
  for (const key of Object.keys(options)) {
    if (hasOwnProperty.call(defaults, key) && toString.call(options[key]) === "[object Number]") checksum++;
  }
  checksum += Object.values(options).length + Object.entries(options)[1][1] % 7;
  const record = Object.create(base);
  Object.defineProperty(record, "id", { value: i, enumerable: true });
  checksum += Object.freeze(record).describe() % 3 + Object.getOwnPropertyDescriptor(record, "id").enumerable;
}

// One large object.
const wide = Object.fromEntries(Array.from({ length: SCALE * 5000 }, (_, i) => ["key" + i, i]));
checksum += Object.keys(Object.freeze(Object.assign({}, wide))).length;
checksum += Object.keys(Object.groupBy(Object.values(wide), (it) => "group" + (it >> 2))).length;
console.log(checksum);
