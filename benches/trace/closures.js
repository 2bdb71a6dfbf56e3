// Every environment is kept, at the end of an ever longer path.
let list = null;
function remember(n) {
  const point = { n };
  list = { next: list, read: () => point };
}
for (let i = 0; ; i++) remember(i);
