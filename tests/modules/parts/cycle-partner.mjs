import unnamed, * as main from "../cycle.mjs";
import { hoisted, variable, lexical } from "../cycle.mjs";

export function report() {
    console.log(hoisted(), variable, unnamed.name, "lexical" in main);
    for (const read of [() => lexical, () => typeof lexical, () => main.lexical]) {
        try { console.log(read()); } catch (error) { console.log(error.name); }
    }
}
report();
