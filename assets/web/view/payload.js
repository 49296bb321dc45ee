/** Reads what `tokviz/view/payload.py` packs. All places are code points of the whole text. */

import { Excerpt } from "./excerpt.js";

/**
 * @typedef {[number, number]} Span
 * @typedef {"text" | "tokens" | "aligned"} ViewName
 *
 * @typedef {object} PaneHead what every pane has, with or without a result
 * @property {string} name
 * @property {string} title
 * @property {string} note
 * @property {string} caveat
 * @property {string} error
 * @property {boolean} can_retry
 * @property {number} progress
 * @property {boolean} counting
 * @property {number | null} reveal a place of its own to show
 * @property {Tokens} [tokens]
 *
 * @typedef {object} Payload
 * @property {string} [key] which of a page's views this is for
 * @property {ViewName} view
 * @property {number} height
 * @property {boolean} [explain]
 * @property {string} [answer]
 * @property {string} [problem]
 * @property {number} [findings]
 * @property {import("../revisions.js").Stamp} [source]
 * @property {{ at: number | null, occasion: string }} [reveal]
 * @property {{ request: number, text: string }} [clipboard]
 * @property {PaneHead[]} panes
 */

export const KINDS = /** @type {const} */ (["text", "special", "unknown"]);
export const [DROPPED, CHANGED, MUTED, MARKED] = [1, 2, 4, 8];

/** One pane's tokens over an excerpt. An `index` counts from the first that was sent. */
export class Tokens {
  /**
   * @param {any} pane its part of the header
   * @param {Excerpt} excerpt
   * @param {Int32Array} numbers
   */
  constructor(pane, excerpt, numbers) {
    this.excerpt = excerpt;
    /** @type {string} */ this.name = pane.name;
    /** @type {string} */ this.model = (pane.title || pane.name).split(", ")[0];
    /** @type {string} */ this.lang = pane.lang;
    /** @type {number} */ this.count = pane.count;
    /** @type {boolean} */ this.hasIds = pane.has_ids;
    /** @type {number} */ this.first = pane.first;
    /** @type {number} */ this.sent = pane.sent;
    /** @type {string} */ this.standing = pane.standing;
    /** @type {string} */ this.basis = pane.basis;
    /** @type {string} */ this.loss = pane.loss;
    /** @type {string} */ this.mutedLabel = pane.muted_label;
    /** @type {string} */ this.markedLabel = pane.marked_label;
    /** @type {Set<number>} */ this.cuts = new Set(pane.cuts);
    /** @type {[number, number, string][]} */ this.changed = pane.changed;
    /** @type {[number | null, string, string][]} */ this.entries = pane.entries;
    const column = (/** @type {number} */ at) => numbers.subarray(at * this.sent, (at + 1) * this.sent);
    this.entryOf = column(0);
    this.starts = column(1);
    this.ends = column(2);
    this.kinds = column(3);

    this.flags = new Uint8Array(excerpt.end - excerpt.start);
    /** Whether any character has a flag or a cut, which in most texts none has. */
    this.isMarked = [pane.dropped, pane.changed, pane.muted, pane.marked, pane.cuts].some((spans) => spans.length);
    this.#flag(pane.dropped, DROPPED);
    this.#flag(pane.changed, CHANGED);
    this.#flag(pane.muted, MUTED);
    this.#flag(pane.marked, MARKED);
  }

  /**
   * @param {Span[]} spans
   * @param {number} flag
   */
  #flag(spans, flag) {
    const { start, end } = this.excerpt;
    for (const [from, to] of spans) {
      for (let at = Math.max(from, start); at < Math.min(to, end); at++) this.flags[at - start] |= flag;
    }
  }

  /**
   * What befell the characters of a span. A character that was dropped does not also count as changed.
   * @param {number} start
   * @param {number} end
   */
  flagsOf(start, end) {
    let flags = 0;
    for (let at = start; at < end; at++) flags |= this.flags[at - this.excerpt.start];
    return flags & DROPPED ? flags & ~CHANGED : flags;
  }

  /** @param {number} index */
  entry(index) {
    return this.entries[this.entryOf[index]];
  }

  /** @param {number} index */
  token(index) {
    const [id, piece, hex] = this.entry(index);
    const bytes = hex.toUpperCase().replace(/(..)(?=.)/g, "$1 ");
    return { id, piece, bytes, kind: KINDS[this.kinds[index]], start: this.starts[index], end: this.ends[index] };
  }

  /** @param {number} index */
  tint(index) {
    return (this.first + index) % 5;
  }

  /**
   * The first token that starts at or after a place.
   * @param {number} place
   */
  startingFrom(place) {
    let [low, high] = [0, this.sent];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.starts[middle] < place) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/**
 * @param {Uint8Array} bytes
 * @returns {Payload}
 */
export function unpack(bytes) {
  const { buffer } = bytes.byteOffset ? new Uint8Array(bytes) : bytes; // the integers must be aligned
  const size = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, size)));
  const excerpts = header.texts.map((/** @type {any} */ text, /** @type {number} */ at) => new Excerpt(text, at));
  let offset = 4 + size;
  for (const pane of header.panes) {
    if (!("count" in pane)) continue;
    pane.tokens = new Tokens(pane, excerpts[pane.text], new Int32Array(buffer, offset, 4 * pane.sent));
    offset += 16 * pane.sent;
  }
  return header;
}
