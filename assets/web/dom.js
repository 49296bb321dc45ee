/** Small helpers for building pages. Text only ever enters through `textContent`. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {...(Node | string)} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {(button: HTMLButtonElement) => void} onClick
 * @param {string} [className]
 */
export function button(label, onClick, className = "button") {
  const made = element("button", className, label);
  made.type = "button";
  // A press then counts even if the page moves the button before the release.
  made.addEventListener("pointerdown", ({ pointerId, pointerType }) => pointerType === "mouse" && made.setPointerCapture(pointerId));
  made.addEventListener("click", () => onClick(made));
  return made;
}

/** `toLocaleString` would look the language up each time. */
export const grouped = new Intl.NumberFormat("en").format;

/**
 * `1 token`, `1,024 tokens`.
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Give an element these children, but keep those at either end that are already the same, which spares the
 * browser from styling them again. Returns the node that stands for each one wanted.
 * @template {Node} Child
 * @param {Element} parent
 * @param {Child[]} wanted
 * @returns {Child[]}
 */
export function setChildren(parent, wanted) {
  const present = /** @type {(Child & ChildNode)[]} */ ([...parent.childNodes]);
  if (present.length === wanted.length && present.every((node, at) => node === wanted[at])) return wanted;
  const most = Math.min(present.length, wanted.length);
  let [head, tail] = [0, 0];
  while (head < most && present[head].isEqualNode(wanted[head])) head++;
  while (head + tail < most && present.at(-1 - tail)?.isEqualNode(wanted.at(-1 - tail) ?? null)) tail++;
  const [fresh, rest] = [wanted.slice(head, wanted.length - tail), present.slice(present.length - tail)];
  for (const outdated of present.slice(head, present.length - tail)) outdated.remove();
  for (const node of fresh) parent.insertBefore(node, rest[0] ?? null);
  return [...present.slice(0, head), ...fresh, ...rest];
}

/**
 * Give a node a text, in the text node that it has, which spares the browser from styling it again.
 * @param {Element} parent
 * @param {string} text
 */
export function setText(parent, text) {
  const node = parent.firstChild;
  if (!(node instanceof Text && text)) {
    if (node || text) parent.textContent = text;
  } else if (node.data !== text) {
    node.data = text;
  }
}

/**
 * Listen for as long as a component is on the page.
 * @param {HTMLElement} root
 * @param {EventTarget} source
 * @param {string} type
 * @param {(detail: any) => void} listener
 */
export function listenWhileShown(root, source, type, listener) {
  source.addEventListener(type, function relay(event) {
    if (root.isConnected) listener(/** @type {CustomEvent} */ (event).detail);
    else source.removeEventListener(type, relay);
  });
}
