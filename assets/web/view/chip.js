/** A piece as a chip in which every character can be seen. `tokviz/ui/common/chips.py` is the other half. */

import { element } from "../dom.js";
import { spelledOut } from "./clusters.js";

/**
 * @typedef {object} Chip
 * @property {string[]} label text and hex by turns
 * @property {string} look CSS classes
 * @property {string} [note]
 */

/**
 * A mark with no letter before it would settle on its neighbour.
 * @param {string} text
 */
export function spelledAlone(text) {
  return spelledOut(text).replace(/^(?=\p{M})/u, "◌");
}

/** @param {Chip} chip */
export function drawChip({ label, look, note }) {
  const parts = label.map((part, at) => (at % 2 ? drawHex(part) : spelledAlone(part)));
  const piece = element(label.length > 1 ? "span" : "bdi", "piece", ...parts);
  return element("span", `chip ${look}`, piece, ...(note ? [element("span", "note", note)] : []));
}

/**
 * Each `\x` is set small, so that a byte fits one column of a diagram.
 * @param {string} bytes
 */
function drawHex(bytes) {
  return element("span", "hex", ...bytes.split(/(\\x)/).map((part, at) => (at % 2 ? element("small", "", part) : part)));
}
