/** A button that saves a file: `download` in `tokviz/ui/common/page.py` is the other half. */

import { button, element } from "./dom.js";
import { caughtUp } from "./streamlit.js";

/** @typedef {{ label: string, file: string, request: object, ready: boolean }} Data */

/**
 * A press waits for the page to show all that the user has done, so that it saves what they expect.
 * @param {HTMLElement} root
 * @param {() => Promise<{ url: string, name: string }>} make
 * @param {() => boolean} [isReady]
 */
export function savingButton(root, make, isReady = () => true) {
  const problem = Object.assign(element("p", "complaint"), { role: "alert" });
  const made = button("", save, "button download");
  root.append(made, problem);

  async function save() {
    if (made.dataset.flash) return;
    [made.dataset.flash, problem.textContent] = ["Wait…", ""];
    try {
      do await caughtUp();
      while (root.isConnected && !isReady());
      if (!isReady()) return;
      const { url, name } = await make();
      Object.assign(element("a"), { href: url, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(url), 60_000);
    } catch (error) {
      problem.textContent = error instanceof TypeError ? "The server did not answer. Press again." : String(Object(error).message);
    } finally {
      delete made.dataset.flash;
    }
  }
  return made;
}

/** @param {HTMLElement} root */
export default function downloadButton(root) {
  /** @type {Data} */
  let data;
  const fetched = async () => {
    const answer = await fetch(new URL("../download", import.meta.url), { method: "POST", body: JSON.stringify(data.request) });
    if (!answer.ok) throw new Error(await answer.text());
    return { url: URL.createObjectURL(await answer.blob()), name: data.file };
  };
  const control = savingButton(root, fetched, () => data.ready);
  return {
    /** @param {Data} latest */
    update(latest) {
      data = latest;
      control.textContent = data.label;
    },
  };
}
