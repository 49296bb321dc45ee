/** Keeps the teacher's course in the browser, so that neither a closed tab nor a restarted server loses it. */

import { read, write } from "../storage.js";

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function course(root, send) {
  root.hidden = true;
  return {
    /** @param {{ name: string, unsaved: string | null, serial: number, wanted: boolean }} data "" drops it */
    update({ name, unsaved, serial, wanted }) {
      if (unsaved !== null) send({ saved: serial, fits: write(name, unsaved || null, true) });
      else if (wanted && read(name, true)) send({ course: read(name, true) });
    },
  };
}
