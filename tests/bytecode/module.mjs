import { limit } from "./settings.js";

const local = limit + 1;
export let shared = local;
export function bump() {
  shared++;
}
