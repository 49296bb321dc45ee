/**
 * Makes the search of a list of models ignore punctuation. Streamlit's takes a hyphen for a hyphen only, so what is
 * typed is given the punctuation of a name that has those words: `gpt 4o-mini` becomes `gpt-4o mini`.
 */

import { pickerField, setBeforeStreamlitReads } from "./streamlit.js";

const SEPARATOR = /[ ._-]/;

/**
 * Each separator is swapped for one other, so that the caret stays where it is.
 * @param {string} typed
 * @param {string[]} names
 */
function respelled(typed, names) {
  if (!/^[a-z\d][\w .-]*$/i.test(typed)) return typed;
  const pattern = new RegExp(`\\b${typed.split(SEPARATOR).join(SEPARATOR.source)}`, "i");
  const matches = names.flatMap((name) => name.match(pattern) ?? []);
  if (!matches.length) return typed;
  return [...typed].map((char, at) => (SEPARATOR.test(char) ? matches[0][at] : char)).join("");
}

/** @param {HTMLElement} root */
export default function modelSearch(root) {
  let list = { label: "", names: /** @type {string[]} */ ([]) };
  // What was really typed comes back once it is no listed name, since a repo's hyphens matter.
  let [typed, shown] = ["", ""];
  const listener = (/** @type {Event} */ event) => {
    const field = pickerField(event.target, list.label);
    if (!field) return;
    const kept = [...field.value].findIndex((char, at) => char !== shown[at]);
    const same = kept < 0 ? field.value.length : kept;
    typed = typed.slice(0, same) + field.value.slice(same);
    shown = respelled(typed, list.names);
    if (shown !== field.value) setBeforeStreamlitReads(field, shown);
  };
  const watch = (/** @type {Event} */ event) => (root.isConnected ? listener(event) : removeEventListener("input", watch, true));
  addEventListener("input", watch, true);
  return {
    /** @param {typeof list} data */
    update(data) {
      list = data;
    },
  };
}
