import anonymous, { count, increment, "a name" as named, first, rest } from "./parts/counter.mjs";
import * as all from "./parts/barrel.mjs";
import data from "./parts/data.json" with { type: "json" };

console.log(count, increment(), count, all.count, all.counter.count, eval("count"));
console.log(anonymous.name, named, first, rest, data);
console.log(Object.keys(all), "default" in all, "twice" in all, String(all[Symbol.toStringTag]));
console.log(Object.getOwnPropertyDescriptor(all, "count"), Object.isSealed(all), Reflect.set(all, "count", 5));
for (const write of [() => count++, () => eval("count = 1"), () => { all.count = 1; }, () => Object.freeze(all)]) {
    try { write(); } catch (error) { console.log(error.name); }
}
console.log(typeof globalThis.increment, this, import.meta === import.meta, Object.getPrototypeOf(import.meta));
