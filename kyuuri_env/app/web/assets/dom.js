/** @param {string} id Of an element that every page has. */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Makes the children of `shown` like those of `next`, and keeps the nodes that can stay. So the
 * focus, what has been typed and a screen reader's place all outlast a new screen.
 * @param {Node} shown
 * @param {Node} next
 */
export function morph(shown, next) {
  const wanted = [...next.childNodes];
  for (const [index, node] of wanted.entries()) {
    const old = shown.childNodes[index];
    if (!old) shown.appendChild(node);
    else if (!isSameThing(old, node)) old.replaceWith(node);
    else if (old instanceof Element && node instanceof Element) {
      copyAttributes(old, node);
      morph(old, node);
    } else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  }
  while (shown.childNodes.length > wanted.length) shown.lastChild?.remove();
}

/** @type {(one: Node, other: Node) => boolean} */
const isSameThing = (one, other) =>
  one.nodeName === other.nodeName && screenOf(one) === screenOf(other);

/** @type {(node: Node) => string | undefined} */
const screenOf = (node) => (node instanceof HTMLElement ? node.dataset.screen : undefined);

/** @type {(old: Element, next: Element) => void} */
function copyAttributes(old, next) {
  // Whether a <details> is open is the person's choice.
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}
