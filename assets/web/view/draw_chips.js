/** The Tokens view: one chip a token, with its piece, ID and bytes, and one for each run of lost text. */

import { element } from "../dom.js";
import { cellsOf } from "./cells.js";
import { drawChip } from "./chip.js";
import { flagClasses } from "./draw_text.js";
import { MUTED } from "./payload.js";
import { redraw } from "./redraw.js";

/** @typedef {import("./cells.js").Cell} Cell */

/**
 * @param {import("./payload.js").Tokens} tokens
 * @param {number} start
 * @param {number} end
 * @param {import("./cells.js").Block} [old] a block of this view to draw over
 */
export function drawChips(tokens, start, end, old = { element: element("div", "chips"), cells: [] }) {
  /** @type {Cell[]} */
  const cells = [];
  const stop = end === tokens.excerpt.length ? tokens.sent : tokens.startingFrom(end);
  for (let first = tokens.startingFrom(start); first < stop; first++) {
    cells.push({ tokens, start: tokens.starts[first], end: tokens.ends[first], first, count: 1, clusters: [] });
  }
  for (const cell of cellsOf(tokens, start, end)) {
    // A chip for each space between WordPiece's words would only be noise.
    if (!cell.count && textOf(cell) !== " ") cells.push({ ...cell, clusters: [] });
  }
  cells.sort((one, other) => one.start - other.start);
  return redraw(old, cells, { isAlike, draw: (cell) => [drawCell(cell)] });
}

/** @param {Cell} cell */
const textOf = ({ tokens, start, end }) => tokens.excerpt.slice(start, end).join("");

/** @param {Cell} cell */
const mutedFlag = ({ tokens, start, end }) => tokens.flagsOf(start, end) & MUTED;

/** @param {Cell} cell */
function drawCell(cell) {
  if (!cell.count) return chip("bare dropped", textOf(cell), "dropped", "no token");
  const { piece, id, bytes, kind } = cell.tokens.token(cell.first);
  const drawn = chip(`t${cell.tokens.tint(cell.first)}`, piece, String(id ?? ""), bytes);
  if (kind !== "text") drawn.classList.add(kind);
  drawn.classList.add(...flagClasses(mutedFlag(cell)));
  return drawn;
}

/**
 * It must compare all that `drawCell` reads.
 * @param {Cell} old
 * @param {Cell} cell
 */
function isAlike(old, cell) {
  if (!old.count || !cell.count) return old.count === cell.count && textOf(old) === textOf(cell);
  const [was, now] = [old.tokens.entry(old.first), cell.tokens.entry(cell.first)];
  const sameKind = old.tokens.kinds[old.first] === cell.tokens.kinds[cell.first];
  return sameKind && was.every((part, at) => part === now[at]) && mutedFlag(old) === mutedFlag(cell);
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
