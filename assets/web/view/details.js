/** What is said, under the panes, of the token that is pointed at. */

import { element } from "../dom.js";
import { spanOf } from "./cells.js";
import { codePoint, spelledOut } from "./clusters.js";
import { DROPPED } from "./payload.js";

const [MOST_TOKENS, MOST_CHARACTERS] = [6, 12];

/**
 * @param {string} name
 * @param {string} value
 */
const fact = (name, value) => element("span", "fact", `${name} `, element("bdi", "value", value));

/** @param {import("./cells.js").Cell} cell */
export function describe(cell) {
  const { tokens, first, count } = cell;
  const [start, end] = spanOf(cell);
  const facts = [element("bdi", "whose", tokens.model)];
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
