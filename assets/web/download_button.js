/** A button that saves a file: `saving_button` in `tokviz/ui/common/page.py` is the other half. */

import { button, element } from "./dom.js";
import { isConnected } from "./streamlit.js";

/** @typedef {{ key: string, answered: number, label: string, ready?: boolean }} Data */

const PATIENCE_MS = 3000;

/** @type {Map<string, number>} by key, since a run may draw a button anew before it is answered */
const presses = new Map();
/** @type {Map<string, HTMLElement>} by key, the button that was drawn last */
const newest = new Map();
/** The key of the button that the pointer is down on. */
let held = "";
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (held = ""));

/**
 * A press waits for the server's answer, so that it saves the result of all that the user did before it.
 * @template {Data} Given
 * @param {HTMLElement} root
 * @param {import("./component.js").Send} send
 * @param {(data: Given) => Promise<{ url: string, name: string }>} make
 */
export function savingButton(root, send, make) {
  /** @type {Given} */
  let data;
  let timer = 0;
  const problem = Object.assign(element("p", "complaint"), { role: "alert" });
  const control = button("", press, "button download");
  root.append(control, problem);
  // There is no click if a run moves the button in the document while it is held down.
  control.addEventListener("pointerdown", (event) => (held = event.button === 0 ? data.key : ""));
  control.addEventListener("pointerup", () => held === data.key && press());

  function press() {
    if (control.dataset.flash) return;
    [control.dataset.flash, problem.textContent] = ["Wait…", ""];
    presses.set(data.key, Date.now());
    ask();
  }

  function ask() {
    const pressed = presses.get(data.key) ?? 0;
    if (!root.isConnected) {
      if (newest.get(data.key) === root) presses.delete(data.key); // the page was left
    } else if (pressed && !isConnected()) save();
    else if (pressed) {
      if (pressed > data.answered) send({ pressed });
      timer = setTimeout(ask, PATIENCE_MS);
    }
  }

  async function save() {
    presses.delete(data.key);
    clearTimeout(timer);
    try {
      const { url, name } = await make(data);
      Object.assign(element("a"), { href: url, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(url), 60_000);
    } catch (error) {
      problem.textContent = error instanceof TypeError ? "The server did not answer. Press again." : String(Object(error).message);
    }
    delete control.dataset.flash;
  }

  return {
    /** @param {Given} latest */
    update(latest) {
      data = latest;
      control.textContent = data.label;
      const anew = newest.get(data.key) !== root;
      newest.set(data.key, root);
      if ((presses.get(data.key) ?? Infinity) <= data.answered && data.ready !== false) save();
      else if (anew) ask();
    },
  };
}

/** @param {Data & { file: string, request: object }} data */
async function fetched({ file, request }) {
  const answer = await fetch(new URL("../download", import.meta.url), { method: "POST", body: JSON.stringify(request) });
  if (!answer.ok) throw new Error(await answer.text());
  return { url: URL.createObjectURL(await answer.blob()), name: file };
}

/**
 * @param {HTMLElement} root
 * @param {import("./component.js").Send} send
 */
export default function downloadButton(root, send) {
  return savingButton(root, send, fetched);
}
