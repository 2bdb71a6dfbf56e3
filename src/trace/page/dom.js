// Builds elements. Text from the trace only ever becomes text nodes and attribute values.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @param {string} selector a tag and its classes, such as `li.frame.running`
 * @param {Record<string, string | number | undefined>} attributes
 * @param {Child[]} children
 */
export function createElement(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(name, String(value));
  setChildren(node, ...children);
  return node;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function setChildren(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** @param {string} id */
export function getElement(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Returns the number in the `data-${name}` attribute of the target of `event`, or of its nearest ancestor that has one.
 * @param {Event} event
 * @param {string} name
 */
export function getDataNumber(event, name) {
  const container = event.target instanceof Element ? event.target.closest(`[data-${name}]`) : null;
  return container ? Number(container.getAttribute(`data-${name}`)) : undefined;
}

/**
 * Renders `text`, in which backticks delimit code and U+02CB stands for a literal backtick.
 * @param {string} text
 */
export function renderSentence(text) {
  return createElement("span", {}, ...text.split("`").map((part, index) => (index % 2 ? createElement("code", {}, part.replaceAll("\u02cb", "`")) : part)));
}

/** @param {number} number */
export function formatNumber(number) {
  return String(number).replace(/(?<=^\d+)(?=(\d{3})+(\.|$))/g, ",");
}

/**
 * Scrolls `scroller` minimally to show the range from `top` to `bottom`, or its start if it does not fit.
 * @param {HTMLElement} scroller
 * @param {number} top
 * @param {number} bottom
 * @param {number} margin the extra distance to scroll if the range is not visible
 */
export function scrollRangeIntoView(scroller, top, bottom, margin) {
  const { scrollTop, clientHeight } = scroller;
  const padding = Math.max(Math.min(margin, (clientHeight - (bottom - top)) / 2), 0);
  if (top < scrollTop) scroller.scrollTop = top - padding;
  else if (bottom > scrollTop + clientHeight) scroller.scrollTop = Math.min(top, bottom + padding - clientHeight);
}
