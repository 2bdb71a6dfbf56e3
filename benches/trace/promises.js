async function tick(n) {
  await null;
  setTimeout(tick, 1, n + 1);
}
for (let i = 0; i < 20; i++) tick(i);
