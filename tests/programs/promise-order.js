// The fast paths for built-in promises take as many microtask ticks as the general path, which a subclass uses.
async function turnsUntil(promise) {
  let tickCount = 0, isSettled = false;
  const settle = () => (isSettled = true);
  promise.then(settle, settle);
  for (; !isSettled; tickCount++) await null;
  return tickCount;
}
const recipes = {
  follow: (P) => new P((resolve) => resolve(P.resolve(1))),
  followRejected: (P) => new P((resolve) => resolve(P.reject(1))),
  returned: (P) => P.resolve().then(() => P.resolve(1)),
  finally: (P) => P.reject(1).finally(() => {}),
  all: (P) => P.all([1, P.resolve(2), { then: (resolve) => resolve(3) }]),
  allSettled: (P) => P.allSettled([1, P.reject(2)]),
  any: (P) => P.any([P.reject(1), P.reject(2)]),
  race: (P) => P.race([new P(() => {}), 1]),
};
(async () => {
  for (const [name, make] of Object.entries(recipes)) {
    console.log(name, await turnsUntil(make(Promise)), await turnsUntil(make(class extends Promise {})));
  }

  // A value that becomes a thenable after it fulfilled one promise is followed by the next.
  const late = {}, leader = Promise.resolve(late);
  late.then = (resolve) => resolve("followed");
  console.log(await new Promise((resolve) => resolve(leader)));

  // The fast paths detect a modified species.
  const original = Object.getOwnPropertyDescriptor(Promise, Symbol.species);
  let reads = 0;
  Object.defineProperty(Promise, Symbol.species, { get: () => (reads++, Promise) });
  await Promise.all([1, 2, new Promise((resolve) => resolve(Promise.resolve()))]);
  Object.defineProperty(Promise, Symbol.species, original);
  console.log(reads);

  // A long chain settles without recursion.
  let chain = Promise.resolve("end");
  for (let i = 0; i < 5000; i++) chain = new Promise((resolve) => resolve(chain));
  console.log(await chain);

  await Promise.any([]).catch((error) => console.log(`${error}`, error.errors.length));
  try { new Promise(1); } catch (error) { console.log(`${error}`); }
})();
