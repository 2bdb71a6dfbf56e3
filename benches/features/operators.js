const SCALE = 10;
// Optional chains, nullish operators, `switch` on strings, `typeof`, default and surplus arguments.
const records = [{ user: { name: "ada", tags: ["x"] } }, { user: null }, {}];
function weight(kind = "none") {
  switch (kind) {
    case "string":
      return 1;
    case "object":
      return 2;
    case "undefined":
      return 3;
    default:
      return arguments.length;
  }
}
let sum = 0;
for (let i = 0; i < 400000 * SCALE; i++) {
  const record = records[i % 3];
  let length = record.user?.tags?.[0]?.length;
  length ??= 2 ** (i & 3);
  sum = (sum + length + weight(typeof record.user?.name)) | 0;
}
console.log(sum);
