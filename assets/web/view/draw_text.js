/**
 * The Text view: the user's own text, shaped and ordered as plain text would be.
 *
 * A span with side padding, a box of its own or positioned content would stop Arabic joining and break
 * conjuncts and emoji. So boundaries are inset shadows, and even a cluster's token count is a background image.
 *
 * Lines wrap between tokens. To forbid wrapping in a whole token would clip one that is wider than its pane, so
 * only what invites a break is `glued` to what follows, and a `<wbr>` offers one before its leading space.
 */

import { element } from "../dom.js";
import { badge } from "./badges.js";
import { RIGHT_TO_LEFT } from "./bidi.js";
import { cellsOf, spanOf } from "./cells.js";
import { spelledOut } from "./clusters.js";
import { CHANGED, DROPPED, KINDS, MARKED, MUTED } from "./payload.js";
import { redraw } from "./redraw.js";

/**
 * @typedef {import("./cells.js").Cell} Cell
 * @typedef {import("./clusters.js").Cluster} Cluster
 */

const INVITES_BREAK = /^[\p{P}\p{S}\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}]/u;
/** So many clusters fit the narrowest pane in the largest type. */
const MOST_GLUED = 5;

/**
 * @param {import("./payload.js").Tokens} tokens
 * @param {number} start
 * @param {number} end
 * @param {import("./cells.js").Block} [old] a block of this view to draw over
 */
export function drawText(tokens, start, end, old = { element: element("div", "text"), cells: [] }) {
  if (old.element.lang !== tokens.lang) old.element.lang = tokens.lang;
  const cells = cellsOf(tokens, start, end);
  for (const [index, cell] of cells.entries()) cell.opensWord = index > 0 && opensWord(cell, cells[index - 1]);
  return redraw(old, cells, { isAlike, draw: (cell) => (cell.opensWord ? [element("wbr"), drawCell(cell)] : [drawCell(cell)]) });
}

/**
 * @param {Cell} cell
 * @param {Cell} previous
 */
function opensWord({ tokens, first, count, clusters: [lead] }, previous) {
  if (!count || !isBlank(lead)) return false;
  return tokens.starts[first] === lead.start && tokens.ends[first] > lead.end && previous.clusters.at(-1)?.mark !== "newline";
}

/**
 * It must compare all that `drawCell` reads.
 * @param {Cell} old
 * @param {Cell} cell
 */
function isAlike(old, cell) {
  const { tokens, first, count, clusters } = cell;
  if (old.count !== count || old.clusters.length !== clusters.length || old.opensWord !== cell.opensWord) return false;
  const shift = cell.start - old.start;
  for (let at = 0; at < count; at++) {
    const [was, now] = [old.first + at, first + at];
    if (old.tokens.kinds[was] !== tokens.kinds[now]) return false;
    if (old.tokens.starts[was] + shift !== tokens.starts[now] || old.tokens.ends[was] + shift !== tokens.ends[now]) return false;
  }
  if (!clusters.length) return old.tokens.token(old.first).piece === tokens.token(first).piece;
  const isMarked = old.tokens.isMarked || tokens.isMarked;
  return clusters.every((now, at) => {
    const was = old.clusters[at];
    if (was.text !== now.text || was.mark !== now.mark) return false;
    if (!isMarked) return true;
    const sameFlags = old.tokens.flagsOf(was.start, was.end) === tokens.flagsOf(now.start, now.end);
    return sameFlags && old.tokens.cuts.has(was.start) === tokens.cuts.has(now.start);
  });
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
  fill(drawn, cell, to);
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
 * Put a cell's text in it. Only what needs a mark, or glue, gets an element of its own.
 * @param {HTMLElement} drawn
 * @param {Cell} cell
 * @param {number} tokenEnd
 */
function fill(drawn, { tokens, count, clusters }, tokenEnd) {
  let [holder, glued] = [drawn, 0];
  for (const [index, cluster] of clusters.entries()) {
    const next = clusters[index + 1];
    // Chromium lets a glued run of whitespace overflow, where it breaks any other run that is too wide.
    const goesOn = count > 0 && cluster.end < tokenEnd && !next?.mark;
    const holdsNext = goesOn && next && INVITES_BREAK.test(cluster.text);
    if (holdsNext && !glued) holder = drawn.appendChild(element("span", "glued"));
    const part = drawCluster(tokens, cluster);
    if (goesOn && part instanceof Element && isBlank(cluster)) part.classList.add("glued");
    if (typeof part === "string" && holder.lastChild instanceof Text) holder.lastChild.appendData(part);
    else holder.append(part);
    glued = holdsNext ? (glued + 1) % MOST_GLUED : 0;
    if (!glued) holder = drawn;
  }
}

/** @param {Cluster | undefined} cluster */
const isBlank = (cluster) => cluster?.mark === "space" || cluster?.mark === "tab";

/**
 * @param {import("./payload.js").Tokens} tokens
 * @param {Cluster} cluster
 */
function drawCluster(tokens, { text, start, end, mark, label }) {
  const flags = tokens.flagsOf(start, end) & ~MARKED;
  if (!mark && !flags && !tokens.cuts.has(start)) return text;
  const marked = element("span", mark, text);
  if (label) marked.dataset.label = label;
  if (flags) marked.classList.add(...flagClasses(flags));
  if (tokens.cuts.has(start)) marked.classList.add(RIGHT_TO_LEFT.test(text) ? "cut-right" : "cut-left");
  return marked;
}

/** @param {number} flags */
export function flagClasses(flags) {
  const classes = [flags & DROPPED && "dropped", flags & CHANGED && "changed", flags & MUTED && "muted"];
  return classes.filter((name) => name !== 0);
}
