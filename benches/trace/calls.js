function add(a, b) {
  const sum = a + b;
  return sum;
}
for (let i = 0, total = 0; ; i++) {
  total = add(total, i);
  if (i % 10 === 0) console.log(total);
}
