/** The pages of a text that the server has sent, cut into blocks to draw and clusters to keep whole. */

import { clustersOf } from "./clusters.js";

const MOST_KNOWN = 64;
/** @type {Map<string, import("./clusters.js").Cluster[]>} by their text, since an edit leaves most blocks as they were */
const known = new Map();

export class Excerpt {
  /** @type {Map<string, import("./clusters.js").Cluster[]>} */
  #clusters = new Map();

  /**
   * @param {{ length: number, pages: number[], text: string, of: number }} sent
   * @param {number} index which of the view's excerpts this is
   */
  constructor({ length, pages, text, of }, index) {
    this.index = index;
    /** Which of the view's texts it is from. */
    this.of = of;
    this.length = length;
    this.pages = pages;
    this.start = pages[0];
    this.end = pages[pages.length - 1];
    this.characters = Array.from(text);
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  slice(start, end) {
    return this.characters.slice(Math.max(start - this.start, 0), Math.max(end - this.start, 0));
  }

  /**
   * A place's paragraph, as far as it was sent: the part before the place, and the rest.
   * @param {number} place
   */
  paragraphAround(place) {
    const at = place - this.start;
    const [from, to] = [at && this.characters.lastIndexOf("\n", at - 1) + 1, this.characters.indexOf("\n", at)];
    return [this.characters.slice(from, at).join(""), this.characters.slice(at, to < 0 ? undefined : to).join("")];
  }

  /**
   * The edges of blocks of at least `size` characters. They end at line ends or, if `anywhere`, before spaces.
   * @param {number} size
   * @param {boolean} anywhere
   */
  blockEdges(size, anywhere) {
    const edges = [this.start];
    for (const pageEnd of this.pages.slice(1)) {
      for (let at = edges[edges.length - 1] + size; at < pageEnd - size / 4; at++) {
        const overdue = anywhere && at - edges[edges.length - 1] > 1.5 * size;
        if (this.characters[at - 1 - this.start] === "\n" || (overdue && this.characters[at - this.start] === " ")) {
          edges.push(at);
          at += size;
        }
      }
      edges.push(pageEnd);
    }
    return edges;
  }

  /**
   * A block's clusters, which all panes of this text share.
   * @param {number} start
   * @param {number} end
   */
  clusters(start, end) {
    const key = `${start}-${end}`;
    const found = this.#clusters.get(key) ?? clustersAt(this.slice(start, end).join(""), start);
    this.#clusters.set(key, found);
    return found;
  }
}

/**
 * @param {string} text
 * @param {number} start
 */
function clustersAt(text, start) {
  let found = known.get(text) ?? clustersOf(text, start);
  const shift = start - (found[0]?.start ?? start);
  if (shift) found = found.map((cluster) => ({ ...cluster, start: cluster.start + shift, end: cluster.end + shift }));
  if (known.size >= MOST_KNOWN) known.clear();
  known.set(text, found);
  return found;
}
