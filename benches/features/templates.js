const SCALE = 10;
// Building strings with `+=` and templates, reading them as they grow, also beyond Latin-1.
let sum = 0;
for (const unit of ["é", "→"]) {
  let text = "";
  for (let i = 0; i < 100000 * SCALE; i++) {
    text += `${unit}${i & 255},`;
    if (i % 16384 === 0) sum += text.charCodeAt(text.length >> 1);
  }
  const tag = (strings, ...values) => strings.length + values.length;
  for (let i = 0; i < 100000 * SCALE; i++) sum += tag`a${i}b${unit}` + `<${unit}>${i}`.length;
  sum += text.length;
}
console.log(sum);
