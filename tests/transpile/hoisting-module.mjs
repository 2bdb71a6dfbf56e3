import first from "./first.js";
export var a = 1, { b } = first, c;
export * from "./second.js";
export const stays = 2;
export function moved() {}
export default function () {}
