/** Lights the same characters in every pane: an outline on the cells that hold them, a wash on just them. */

import { spanOf } from "./cells.js";

const wash = globalThis.Highlight ? new Highlight() : null;
if (wash) CSS.highlights.set("tokviz-lit", wash);

/** @type {HTMLElement[]} */
let outlined = [];

export function darken() {
  if (!outlined.length) return;
  for (const element of outlined) element.classList.remove("lit");
  outlined = [];
  wash?.clear();
}

/**
 * @param {import("./cells.js").Cell} pointed
 * @param {import("./board.js").Board[]} boards
 */
export function light(pointed, boards) {
  darken();
  const [start, end] = spanOf(pointed);
  for (const cell of boards.flatMap((board) => (board.excerpt.of === pointed.tokens.excerpt.of ? board.cells : []))) {
    const itself = cell.tokens === pointed.tokens && cell.first === pointed.first && cell.count === pointed.count;
    const overlaps = start < end && cell.start < end && cell.end > start;
    if (!overlaps && !(itself && cell.count)) continue;
    cell.element.classList.add("lit");
    outlined.push(cell.element);
    if (overlaps && cell.clusters.length) wash?.add(rangeIn(cell, start, end));
  }
}

/**
 * @param {import("./cells.js").DrawnCell} cell whose text nodes spell exactly its characters
 * @param {number} start
 * @param {number} end
 */
function rangeIn(cell, start, end) {
  const range = new Range();
  range.selectNodeContents(cell.element);
  const nodes = document.createTreeWalker(cell.element, NodeFilter.SHOW_TEXT);
  let at = cell.start;
  for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
    let offset = 0;
    for (const character of node.textContent ?? "") {
      if (at === start) range.setStart(node, offset);
      offset += character.length;
      if (++at === end) range.setEnd(node, offset);
    }
  }
  return range;
}
