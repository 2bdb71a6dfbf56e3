export const twice = 2;
export { count } from "./counter.mjs";
