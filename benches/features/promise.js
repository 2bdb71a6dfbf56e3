const SCALE = 10;
// Chains, promises resolved with promises, and the combinators, on few inputs and on many.
const request = (id) => new Promise((resolve, reject) => (id % 8 ? resolve(id) : reject(id)));
let checksum = 0;
function batch(left) {
  if (left === 0) return checksum;
  const requests = Array.from({ length: 8 }, (_, id) => request(id + left).then((value) => value % 5));
  return Promise.allSettled(requests)
    .then(() => Promise.all(requests.map((it) => it.catch(() => 1))))
    .then((values) => Promise.race([Promise.any(requests), values[0]]))
    .finally(() => checksum++)
    .then((value) => {
      checksum += value;
      return batch(left - 1);
    });
}
const shared = Promise.resolve().then(() => batch(SCALE * 1200));
const waiters = Array.from({ length: SCALE * 5000 }, (_, i) => shared.then((value) => (value + i) % 3));
Promise.all(waiters).then((values) => console.log(values.reduce((sum, it) => sum + it, checksum)));
