/** What a lesson says beside its example. Whatever is true of the example alone goes as soon as that is edited. */

import { element, listenWhileShown } from "../dom.js";
import { answers } from "../keystroke_socket.js";

/** @typedef {{ box: string, edited: boolean, original: string[], changed: string[] }} Data each is a lead and a note */

export const styles = ["lessons/remark.css"];

/** @param {HTMLElement} root */
export default function remark(root) {
  const paragraph = root.appendChild(Object.assign(element("p", "tv-remark"), { dir: "auto" }));
  /** @type {Data} */
  let shown;

  /** @param {boolean} edited */
  function show(edited) {
    const [lead, note] = edited ? shown.changed : shown.original;
    if (paragraph.textContent === lead + note) return;
    paragraph.style.minHeight = edited ? `${paragraph.offsetHeight}px` : ""; // on a phone, the box is below
    paragraph.replaceChildren(element("strong", "", lead), note);
  }
  listenWhileShown(root, answers, "frame", ({ source, edited }) => source.name === shown.box && show(edited));

  return {
    /** @param {Data} data */
    update(data) {
      if (shown?.box !== data.box) {
        paragraph.replaceChildren();
        paragraph.style.minHeight = "";
      }
      shown = data;
      show(data.edited);
    },
  };
}
