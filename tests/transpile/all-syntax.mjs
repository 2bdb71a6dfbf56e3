import first, { a as b, "c" as d } from "./a.mjs";
import * as all from "./b.json" with { type: "json" };
export * as named from "./c.mjs";
export { b as e };
export default async function* generate({ f = 1, ...rest }, [g, , h], ...others) {
    yield* f, yield g;
    for await (const item of h) throw await item;
    return new.target ?? import.meta.url;
}
class Shape extends first.Base {
    static #count = 0;
    static { this.#count++; }
    get size() { return #count in super.size; }
    set size(value) {}
    async *[all.key]() {}
}
label: do {
    switch (typeof d) {
        case /a/g.test(`x${d}y${b}`): continue label;
        default: break;
    }
} while (d?.[0]?.(1n)?.e ? - -d : d-- > + +b);
try { first`z`; } catch { debugger; } finally { new Shape; }
first(async x => x, async () => {}, { b, get c() {}, [d]: 1, ...all }, import("./d.mjs"));
