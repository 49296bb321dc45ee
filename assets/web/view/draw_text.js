/**
 * The Text view: the user's own text, shaped and ordered as plain text would be.
 *
 * A span with side padding, a box of its own or positioned content would stop Arabic joining and break
 * conjuncts and emoji. So boundaries are inset shadows, and even a cluster's token count is a background image.
 */

import { element } from "../dom.js";
import { badge } from "./badges.js";
import { cellsOf, spanOf } from "./cells.js";
import { spelledOut } from "./clusters.js";
import { CHANGED, DROPPED, KINDS, MARKED, MUTED } from "./payload.js";

/** @typedef {import("./cells.js").Cell} Cell */

export const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/**
 * @param {import("./payload.js").Tokens} tokens
 * @param {number} start
 * @param {number} end
 * @returns {import("./cells.js").Block}
 */
export function drawText(tokens, start, end) {
  const block = element("div", "text");
  if (tokens.lang) block.lang = tokens.lang;
  const cells = cellsOf(tokens, start, end).map((cell) => ({ ...cell, element: block.appendChild(drawCell(cell)) }));
  return { element: block, cells };
}

/** @param {Cell} cell */
export function drawCell(cell) {
  const { tokens, first, count, clusters } = cell;
  const drawn = element("span", count ? `cell t${tokens.tint(first)}` : "cell bare");
  const kind = count ? Math.max(...tokens.kinds.subarray(first, first + Math.min(count, 1000))) : 0;
  if (kind) drawn.classList.add(KINDS[kind]);
  if (!clusters.length) {
    drawn.classList.add("inserted");
    drawn.dataset.label = spelledOut(tokens.token(first).piece);
    return drawn;
  }
  if (tokens.flagsOf(cell.start, cell.end) & MARKED) drawn.classList.add("marked");
  const [from, to] = spanOf(cell);
  if (count > 1 || from < cell.start || to > cell.end) {
    const backwards = RIGHT_TO_LEFT.test(clusters.map((cluster) => cluster.text).join(""));
    if (from < cell.start && count < 2) drawn.classList.add(backwards ? "open-right" : "open-left");
    if (to > cell.end && count < 2) drawn.classList.add(backwards ? "open-left" : "open-right");
    if (count > 1) markShared(drawn, cell, backwards);
  }
  fill(drawn, cell);
  return drawn;
}

/**
 * @param {HTMLElement} drawn
 * @param {Cell} cell
 * @param {boolean} backwards
 */
function markShared(drawn, { tokens, first, count }, backwards) {
  drawn.classList.add("shared", `last${tokens.tint(first + count - 1)}`);
  drawn.classList.toggle("backwards", backwards);
  drawn.dataset.tokens = String(count);
  drawn.style.setProperty("--badge", badge(count));
}

/**
 * Put a cell's text in it. Only what needs a mark gets an element of its own.
 * @param {HTMLElement} drawn
 * @param {Cell} cell
 */
function fill(drawn, { tokens, clusters }) {
  let plain = "";
  for (const { text, start, end, mark, label } of clusters) {
    const flags = tokens.flagsOf(start, end) & ~MARKED;
    if (!mark && !flags && !tokens.cuts.has(start)) {
      plain += text;
      continue;
    }
    if (plain) drawn.append(plain);
    plain = "";
    const marked = drawn.appendChild(element("span", mark, text));
    if (label) marked.dataset.label = label;
    if (flags) marked.classList.add(...flagClasses(flags));
    if (tokens.cuts.has(start)) marked.classList.add(RIGHT_TO_LEFT.test(text) ? "cut-right" : "cut-left");
  }
  if (plain) drawn.append(plain);
}

/** @param {number} flags */
export function flagClasses(flags) {
  const classes = [flags & DROPPED && "dropped", flags & CHANGED && "changed", flags & MUTED && "muted"];
  return classes.filter((name) => name !== 0);
}
