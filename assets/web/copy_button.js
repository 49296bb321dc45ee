/** A button that copies a text. */

import { copy } from "./clipboard.js";
import { button } from "./dom.js";
import { isCurrent } from "./revisions.js";

/** @typedef {{ label: string, text: string, source: import("./revisions.js").Stamp | null }} Data */

/** @param {HTMLElement} root */
export default function copyButton(root) {
  /** @type {Data} */
  let data;
  let isPressed = false;
  const control = root.appendChild(
    button("", () => {
      isPressed = true;
      copyIfCurrent();
    }),
  );

  function copyIfCurrent() {
    if (!isPressed || (data.source && !isCurrent(data.source))) return;
    isPressed = false;
    copy(data.text, control);
  }

  return {
    /** @param {Data} latest */
    update(latest) {
      data = latest;
      control.textContent = data.label;
      copyIfCurrent();
    },
  };
}
