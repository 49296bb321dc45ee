/** What the scripts need of Streamlit's page, which it does not document. The browser tests try each. */

const CONNECTION = "data-test-connection-state";
const SIDEBAR_COVERS_PAGE = "(max-width: 768px)";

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

/** On a phone, Streamlit leaves the sidebar open over the page that was chosen in it. */
export function closeSidebarOnChoice() {
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && matchMedia(SIDEBAR_COVERS_PAGE).matches)) return;
    const sidebar = target.closest("[data-testid=stSidebarNavLink]")?.closest("[data-testid=stSidebar]");
    /** @type {HTMLElement | null | undefined} */ (sidebar?.querySelector("[data-testid=stSidebarCollapseButton] button"))?.click();
  });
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

/**
 * The element, if it is the field of the multiselect with this label.
 * @param {EventTarget | null} target
 * @param {string} label
 */
export function pickerField(target, label) {
  const fits = target instanceof HTMLInputElement && target.closest("[data-testid=stMultiSelect]") && target.ariaLabel === label;
  return fits ? target : null;
}

/**
 * React takes a value that a script assigns for one that it knows already, unless the element's own setter is used.
 * @param {HTMLInputElement} field
 * @param {string} value
 */
export function setBeforeStreamlitReads(field, value) {
  const caret = field.selectionStart;
  Reflect.set(HTMLInputElement.prototype, "value", value, field);
  field.setSelectionRange(caret, caret);
}

/**
 * The file uploader that shares a container with a component.
 * @param {HTMLElement} root
 */
export function uploaderBeside(root) {
  const host = /** @type {ShadowRoot} */ (root.getRootNode()).host;
  const zone = host?.closest("[data-testid=stVerticalBlock]")?.querySelector("[data-testid=stFileUploaderDropzone]");
  const input = zone?.querySelector("input");
  if (!zone || !input) return null;
  return {
    /** @param {EventTarget | null} target */
    holds: (target) => target instanceof Node && zone.contains(target),
    /** @param {DragEvent} drop one that Streamlit did not see, so that it still shows a drag */
    endDrag: (drop) => drop.target?.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer: new DataTransfer() })),
    /** @param {File} file */
    upload(file) {
      const transfer = new DataTransfer();
      transfer.items.add(file);
      input.files = transfer.files;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    },
  };
}
