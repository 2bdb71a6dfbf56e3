import { report } from "./parts/cycle-partner.mjs";

export function hoisted() { return "hoisted"; }
export var variable = "assigned";
export let lexical = "initialised";
export default function () {}
report();
