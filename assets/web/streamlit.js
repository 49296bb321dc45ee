/** What the scripts need of Streamlit's page, which it does not document. The browser tests try each. */

const CONNECTION = "data-test-connection-state";

const app = () => document.querySelector(`[${CONNECTION}]`);

export const isConnected = () => app()?.getAttribute(CONNECTION) === "CONNECTED";

/**
 * For as long as a component is on the page.
 * @param {HTMLElement} root
 * @param {() => void} listener
 */
export function onReconnect(root, listener) {
  const observer = new MutationObserver(() => {
    if (!root.isConnected) observer.disconnect();
    else if (isConnected()) listener();
  });
  observer.observe(app() ?? root, { attributeFilter: [CONNECTION] });
}

/**
 * Streamlit takes single keys as shortcuts, and cannot see that a field inside a component has the focus.
 * @param {HTMLElement} field
 */
export function keepKeys(field) {
  for (const type of ["keydown", "keypress", "keyup"]) {
    field.addEventListener(type, (event) => /** @type {KeyboardEvent} */ (event).key === "Escape" || event.stopPropagation());
  }
}
