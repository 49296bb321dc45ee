/** What stands under the panes: the token that is pointed at, and a key to the marks in use. */

import { element } from "../dom.js";
import { badge } from "./badges.js";
import { cellsOf, spanOf } from "./cells.js";
import { codePoint, spelledOut } from "./clusters.js";
import { CHANGED, DROPPED, KINDS, MARKED, MUTED } from "./payload.js";

const [MOST_TOKENS, MOST_CHARACTERS] = [6, 12];
/** Finding clusters is slow, so the legend looks at only this many characters' worth. */
const SAMPLE = 400;

/**
 * @param {string} name
 * @param {string} value
 */
const fact = (name, value) => element("span", "fact", `${name} `, element("bdi", "value", value));

/** @param {import("./cells.js").Cell} cell */
export function describe(cell) {
  const { tokens, first, count } = cell;
  const [start, end] = spanOf(cell);
  const facts = [element("bdi", "whose", tokens.name)];
  for (let index = first; index < first + Math.min(count, MOST_TOKENS); index++) {
    const { id, piece, bytes, kind } = tokens.token(index);
    const parts = [...(id === null ? [] : [fact("ID", String(id))]), fact("piece", spelledOut(piece))];
    parts.push(kind === "text" ? fact("bytes", bytes) : element("span", "fact", `${kind} token`));
    facts.push(element("span", `token t${tokens.tint(index)}`, ...parts));
  }
  if (count > MOST_TOKENS) facts.push(element("span", "fact", `and ${count - MOST_TOKENS} more tokens`));
  if (!count) facts.push(element("span", "fact", "dropped: this text reaches no token"));
  else if (tokens.flagsOf(start, end) & DROPPED) facts.push(element("span", "fact", "partly dropped"));

  const characters = tokens.excerpt.slice(start, Math.min(end, start + MOST_CHARACTERS));
  const points = characters.map(codePoint).join(" ") + (end - start > MOST_CHARACTERS ? " …" : "");
  facts.push(start < end ? fact("code points", points) : element("span", "fact", "inserted: it has no source text"));
  const changes = tokens.changed.filter(([from, to, now]) => now && from < end && to > start).slice(0, 3);
  for (const [from, to, now] of changes) {
    facts.push(fact("normalized", `${spelledOut(tokens.excerpt.slice(from, to).join(""))} → ${spelledOut(now)}`));
  }
  return facts;
}

/** @param {import("./payload.js").Tokens[]} rows */
export function legend(rows) {
  /** @type {Map<string, string>} */
  const marks = new Map();
  for (const tokens of rows) {
    const { starts, ends, kinds, flags, excerpt } = tokens;
    const sharesCodePoint = starts.some((start, index) => index && start < ends[index - 1]);
    const opening = () => cellsOf(tokens, excerpt.start, Math.min(excerpt.end, excerpt.start + SAMPLE));
    if (sharesCodePoint || opening().some(({ count }) => count > 1)) marks.set("cell shared t0 last1", "tokens in one character");
    if (starts.some((start, index) => start === ends[index])) marks.set("cell inserted t0", "inserted");
    if (tokens.entries.some(([, piece]) => piece === "⟨shift⟩")) marks.set("cell inserted t0 shift", "makes the next letter a capital");
    for (const kind of [1, 2]) if (kinds.includes(kind)) marks.set(`cell ${KINDS[kind]}`, KINDS[kind]);
    if (flags.some((flag) => flag & DROPPED)) marks.set("dropped", "dropped");
    if (flags.some((flag) => (flag & (CHANGED | DROPPED)) === CHANGED)) marks.set("changed", "changed by the normalizer");
    if (tokens.mutedLabel && flags.some((flag) => flag & MUTED)) marks.set("muted", tokens.mutedLabel);
    if (flags.some((flag) => flag & MARKED)) marks.set("cell marked", tokens.markedLabel);
  }
  return [...marks].map(([classes, meaning]) => {
    const sample = element("span", `sample ${classes}`);
    sample.dataset.label = classes.includes("shift") ? "⟨shift⟩" : classes.includes("inserted") ? "▁" : classes === "dropped" ? "\u2003" : "ab";
    sample.style.setProperty("--badge", badge(2));
    return element("span", "meaning", sample, ` ${meaning}`);
  });
}
