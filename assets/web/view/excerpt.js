/** The pages of a text that the server has sent, cut into blocks to draw and clusters to keep whole. */

import { clustersOf } from "./clusters.js";

export class Excerpt {
  /** @type {Map<string, import("./clusters.js").Cluster[]>} */
  #clusters = new Map();

  /**
   * @param {{ length: number, pages: number[], text: string }} sent
   * @param {number} index which of the view's texts this is
   */
  constructor({ length, pages, text }, index) {
    this.index = index;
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
    const found = this.#clusters.get(key) ?? clustersOf(this.slice(start, end).join(""), start);
    this.#clusters.set(key, found);
    return found;
  }
}
