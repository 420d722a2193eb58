// Building the page from nodes. No text is ever parsed as HTML.

/** @typedef {Node | string | false | null | undefined} Child What is false or empty is left out. */

const SVG = "http://www.w3.org/2000/svg";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} onPress
 * @param {Child[]} children
 */
export function button(attributes, onPress, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  // The second half of a double click would land on whatever the first half has moved there.
  node.addEventListener("click", (event) => event.detail > 1 || onPress());
  return node;
}

/** @param {string} name One of those in icons.html. */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

/** Words for a screen reader alone. @param {string} text */
export function unseen(text) {
  return element("span", { class: "unseen" }, text);
}

/** Have a screen reader say `text`. @param {string} text */
export function announce(text) {
  byId("announcer").replaceChildren(element("span", {}, text));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
