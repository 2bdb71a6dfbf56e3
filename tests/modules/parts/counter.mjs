export var count = 0;
export function increment() { return ++count; }
export const { first, ...rest } = { first: 1, second: 2 };
const spaced = "spaced";
export { spaced as "a name", spaced as twice };
export default class {}
