import { base } from "./base.js";
export const size = /*#__PURE__*/ base();
export let count = 0;
@register export class Shape {}
{
  const size = 1;
  class Inner {}
  function helper() { return size; }
}
export default () => count++;
