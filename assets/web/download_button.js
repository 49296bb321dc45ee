/** A button that saves a file: `saving_button` in `tokviz/ui/common/page.py` is the other half. */

import { button, element } from "./dom.js";
import { isConnected } from "./streamlit.js";

/** @typedef {{ key: string, answered: number, label: string, ready?: boolean }} Data */

const PATIENCE_MS = 3000;

/** @type {Map<string, number>} by key, since a run may draw a button anew before it is answered */
const presses = new Map();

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

  function press() {
    if (control.dataset.flash) return;
    [control.dataset.flash, problem.textContent] = ["Wait…", ""];
    presses.set(data.key, Date.now());
    ask();
  }

  function ask() {
    const pressed = presses.get(data.key) ?? 0;
    if (!root.isConnected) presses.delete(data.key);
    else if (pressed && !isConnected()) save();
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
      if ((presses.get(data.key) ?? Infinity) <= data.answered && data.ready !== false) save();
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
