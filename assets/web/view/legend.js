/** A key to the marks that the panes use. */

import { element } from "../dom.js";
import { badge } from "./badges.js";
import { CHANGED, DROPPED, KINDS, MARKED, MUTED } from "./payload.js";

/** @typedef {import("./payload.js").Tokens} Tokens */

/** Finding clusters is slow, so the legend looks at only this many characters' worth. */
const SAMPLE = 400;
/** Claude's tokens that stand for no character. */
const SIGNS = new Map([
  ["⟨shift⟩", "makes the next letter a capital"],
  ["⟨caps⟩", "puts the word in capitals"],
  ["⟨bow⟩", "begins a word"],
  ["⟨eow⟩", "ends a word"],
]);

export class Legend {
  element = element("div", "legend");
  #shown = "";

  /** @param {Tokens[]} rows */
  show(rows) {
    const marks = [...new Map(rows.flatMap(marksOf))];
    if (marks.join() === this.#shown) return;
    this.#shown = marks.join();
    this.element.replaceChildren(...marks.map(drawMeaning));
  }
}

/**
 * The classes of each mark, and what it means.
 * @param {Tokens} tokens
 */
function marksOf(tokens) {
  const { starts, ends, kinds, excerpt } = tokens;
  let [shares, inserts] = [false, false];
  for (let index = 0; index < tokens.sent; index++) {
    shares ||= index > 0 && starts[index] < ends[index - 1];
    inserts ||= starts[index] === ends[index];
  }
  const opening = () => excerpt.clusters(excerpt.start, Math.min(excerpt.end, excerpt.start + SAMPLE));
  shares ||= opening().some(({ start, end }) => end - start > 1 && tokens.startingFrom(start + 1) < tokens.startingFrom(end));
  const flags = tokens.isMarked ? [...new Set(tokens.flags)] : [];

  /** @type {[string, string][]} */
  const marks = [];
  if (shares) marks.push(["cell shared t0 last1", "tokens in one character"]);
  if (inserts) marks.push(["cell inserted t0", "inserted"]);
  for (const [sign, meaning] of inserts ? SIGNS : []) {
    if (tokens.entries.some(([, piece]) => piece === sign)) marks.push([`cell inserted t0 ${sign}`, meaning]);
  }
  for (const kind of [1, 2]) if (kinds.includes(kind)) marks.push([`cell ${KINDS[kind]}`, KINDS[kind]]);
  if (flags.some((flag) => flag & DROPPED)) marks.push(["dropped", "dropped"]);
  if (flags.some((flag) => (flag & (CHANGED | DROPPED)) === CHANGED)) marks.push(["changed", "changed by the normalizer"]);
  if (tokens.mutedLabel && flags.some((flag) => flag & MUTED)) marks.push(["muted", tokens.mutedLabel]);
  if (flags.some((flag) => flag & MARKED)) marks.push(["cell marked", tokens.markedLabel]);
  return marks;
}

/** @param {[string, string]} mark */
function drawMeaning([classes, meaning]) {
  const sample = element("span", `sample ${classes}`);
  sample.dataset.label = classes.match(/⟨.+⟩/)?.[0] ?? (classes.includes("inserted") ? "▁" : classes === "dropped" ? "\u2003" : "ab");
  sample.style.setProperty("--badge", badge(2));
  return element("span", "meaning", sample, ` ${meaning}`);
}
