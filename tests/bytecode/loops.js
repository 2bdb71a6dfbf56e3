function plain(items) {
  let sum = 0;
  for (let i = 0; i < items.length; i++) sum += items[i];
  return sum;
}

function capturing(closures) {
  for (let i = 0; i < 5; i++) closures.push(() => i);
}

function closing(items) {
  for (const item of items) if (item) return item;
}
