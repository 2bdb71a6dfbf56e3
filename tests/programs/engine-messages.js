// Common errors have the wording that people search for.
const o = { list: [], make: () => ({}) };
const attempts = [
  () => o.f(),
  () => o.make(1, 2).run(),
  () => o.list.missing.deeper,
  () => (null).x,
  () => (o.missing.x = 1),
  () => o.missing[0],
  () => new o.make(),
  () => undeclared,
  () => { early; let early; },
  () => { const fixed = 1; fixed = 2; },
  () => { for (const item of o) item; },
  () => "x" in 1,
  () => o instanceof 1,
  () => 1n + 1,
  () => Symbol() + "",
  () => new Array(-1),
  () => { class A {} A(); },
  () => { class A extends Object { constructor() { this.x; } } new A(); },
  () => { "use strict"; Object.freeze({ x: 1 }).x = 2; },
  () => { "use strict"; Object.freeze({}).x = 2; },
  () => { "use strict"; ({ get x() { return 1; } }).x = 2; },
  () => { "use strict"; "text".x = 2; },
  () => { class A { #secret; static read(it) { return it.#secret; } } A.read({}); },
  () => { const { x } = o.missing; return x; },
  () => { var { x: renamed } = o.missing; return renamed; },
];
for (const attempt of attempts) {
  try {
    attempt();
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
