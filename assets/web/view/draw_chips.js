/** The Tokens view: one chip a token, with its piece, ID and bytes, and one for each run of lost text. */

import { element } from "../dom.js";
import { cellsOf } from "./cells.js";
import { drawChip } from "./chip.js";
import { flagClasses } from "./draw_text.js";
import { MUTED } from "./payload.js";

/**
 * @param {import("./payload.js").Tokens} tokens
 * @param {number} start
 * @param {number} end
 * @returns {import("./cells.js").Block}
 */
export function drawChips(tokens, start, end) {
  /** @type {import("./cells.js").DrawnCell[]} */
  const cells = [];
  const stop = end === tokens.excerpt.length ? tokens.sent : tokens.startingFrom(end);
  for (let index = tokens.startingFrom(start); index < stop; index++) {
    const token = tokens.token(index);
    const drawn = chip(`t${tokens.tint(index)}`, token.piece, String(token.id ?? ""), token.bytes);
    if (token.kind !== "text") drawn.classList.add(token.kind);
    drawn.classList.add(...flagClasses(tokens.flagsOf(token.start, token.end) & MUTED));
    cells.push({ tokens, start: token.start, end: token.end, first: index, count: 1, clusters: [], element: drawn });
  }
  for (const cell of cellsOf(tokens, start, end)) {
    const text = cell.count ? "" : tokens.excerpt.slice(cell.start, cell.end).join("");
    // A chip for each space between WordPiece's words would only be noise.
    if (text && text !== " ") cells.push({ ...cell, element: chip("bare dropped", text, "dropped", "no token") });
  }
  cells.sort((one, other) => one.start - other.start);
  const block = element("div", "chips");
  for (const cell of cells) block.append(cell.element);
  return { element: block, cells };
}

/**
 * @param {string} classes
 * @param {string} piece
 * @param {string} id
 * @param {string} bytes
 */
function chip(classes, piece, id, bytes) {
  const drawn = drawChip({ label: [piece], look: `cell ${classes}` });
  drawn.append(element("span", "id", id), element("span", "bytes", bytes));
  return drawn;
}
