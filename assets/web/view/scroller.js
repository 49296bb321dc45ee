/**
 * Scrolls through a text of any length while only the blocks in view exist.
 *
 * Spacers of estimated height stand for the rest. The reader's place is kept as an `anchor`, the character
 * at the top edge, which is also how panes of different heights stay together.
 */

import { element, setChildren } from "../dom.js";

/**
 * @typedef {import("./cells.js").Block} Block
 * @typedef {{ edges: number[], length: number, draw: (start: number, end: number) => Block }} Content
 */

const MARGIN = 60;
/** Browsers cap an element's height at a few times this. */
const TALLEST = 8_000_000;

export class Scroller {
  anchor = 0;
  /** @type {Map<number, Block>} the blocks that exist, by their number among the edges */
  blocks = new Map();
  /** @type {Content} */
  #content = { edges: [], length: 0, draw: () => ({ element: element("div"), cells: [] }) };
  /** @type {Map<number, Block>} those of the content before, whose elements are used again */
  #outdated = new Map();
  #above = element("div");
  #middle = element("div");
  #below = element("div");
  #range = [0, 0];
  #ownScroll = 0;
  #pixelsPerCharacter = 0;
  #onScroll;

  /** @param {(anchor: number) => void} onScroll called when the reader scrolls, not when code does */
  constructor(onScroll) {
    this.element = element("div", "scroller", this.#above, this.#middle, this.#below);
    this.#onScroll = onScroll;
    this.element.addEventListener("scroll", () => this.catchUp());
  }

  /** Take in the reader's scrolling. Its event comes a frame late, so call this before replacing the content too. */
  catchUp() {
    if (!this.element.clientHeight || Math.abs(this.element.scrollTop - this.#ownScroll) < 1) return;
    this.#ownScroll = this.element.scrollTop;
    this.goTo(this.#anchorInView(), true);
    this.#onScroll(this.anchor);
  }

  /**
   * Replace the content. Nothing is drawn until `goTo`.
   * @param {Content} content
   */
  load(content) {
    if (content.length !== this.#content.length) this.#pixelsPerCharacter = 0;
    this.#content = content;
    for (const [number, block] of this.blocks) this.#outdated.set(number, block);
    this.blocks.clear();
  }

  /** @param {number} place */
  holds(place) {
    const { edges, length } = this.#content;
    return place >= edges[0] && (place < edges[edges.length - 1] || edges[edges.length - 1] === length);
  }

  /**
   * Draw the blocks around a place and bring it to the top edge.
   * @param {number} place
   * @param {boolean} [steady] move the spacers rather than the scroll bar, so as not to disturb a scroll in progress
   */
  goTo(place, steady = false) {
    const { edges, length } = this.#content;
    this.anchor = Math.min(place, length);
    if (!this.holds(this.anchor)) return; // the server has yet to send that part
    const here = Math.min(edges.findLastIndex((edge) => edge <= this.anchor), edges.length - 2);
    const share = (this.anchor - edges[here]) / (edges[here + 1] - edges[here] || 1);
    const view = Number.parseFloat(this.element.style.maxHeight);

    let [first, last] = [here, here];
    let above = share * this.#height(here);
    let below = this.#height(here) - above;
    while (below < view + MARGIN && last < edges.length - 2) below += this.#height(++last);
    while (above < Math.max(view - below, 0) + MARGIN && first > 0) above += this.#height(--first);
    for (const [number, block] of [...this.blocks, ...this.#outdated]) {
      if (number >= first && number <= last) continue;
      this.blocks.delete(number);
      block.element.remove();
    }
    this.#outdated.clear();

    const [start, end] = [edges[first], edges[last + 1]];
    this.#range = [start, end];
    this.#pixelsPerCharacter ||= Math.min((above + below) / (end - start || 1), TALLEST / (length || 1));
    const estimate = start * this.#pixelsPerCharacter;
    const unmoved = this.#ownScroll - above;
    const top = steady && Math.abs(unmoved - estimate) < estimate / 2 ? unmoved : estimate;
    this.#above.style.height = `${top}px`;
    this.#below.style.height = `${(length - end) * this.#pixelsPerCharacter}px`;
    this.#scrollTo(top + above);
  }

  /**
   * Scroll no further than needed to show an element.
   * @param {HTMLElement} target
   */
  bringIntoView(target) {
    const [box, view] = [target.getBoundingClientRect(), this.element.getBoundingClientRect()];
    const shift = Math.max(box.bottom + 10 - view.bottom, 0) || Math.min(box.top - 14 - view.top, 0);
    if (!shift) return;
    this.#scrollTo(this.element.scrollTop + shift);
    this.goTo(this.#anchorInView(), true);
  }

  /** @param {number} top */
  #scrollTo(top) {
    if (Math.abs(this.element.scrollTop - top) >= 1) this.element.scrollTop = top;
    this.#ownScroll = this.element.scrollTop;
  }

  /**
   * A block's height, once it has been drawn and put in its place.
   * @param {number} number
   */
  #height(number) {
    return (this.blocks.get(number) ?? this.#draw(number)).element.offsetHeight;
  }

  /** @param {number} number */
  #draw(number) {
    const block = this.#content.draw(this.#content.edges[number], this.#content.edges[number + 1]);
    const old = this.#outdated.get(number)?.element;
    this.#outdated.delete(number);
    if (old?.className === "text" && old.cloneNode().isEqualNode(block.element.cloneNode())) {
      const elements = setChildren(old, block.cells.map((cell) => cell.element));
      for (const [index, cell] of block.cells.entries()) cell.element = elements[index];
      block.element = old;
    } else {
      old?.remove();
      const present = new Map([...this.blocks, ...this.#outdated]);
      const following = Math.min(...[...present.keys()].filter((other) => other > number));
      this.#middle.insertBefore(block.element, present.get(following)?.element ?? null);
    }
    this.blocks.set(number, block);
    return block;
  }

  #anchorInView() {
    const { edges, length } = this.#content;
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    const [start, end] = this.#range;
    if (scrollTop <= 0) return 0;
    if (scrollTop + clientHeight >= scrollHeight - 1) return length;
    let offset = scrollTop - this.#above.offsetHeight;
    if (offset < 0) return (start * scrollTop) / this.#above.offsetHeight;
    for (const number of [...this.blocks.keys()].sort((one, other) => one - other)) {
      const height = this.#height(number);
      if (offset < height) return edges[number] + ((edges[number + 1] - edges[number]) * offset) / height;
      offset -= height;
    }
    return end + ((length - end) * offset) / (this.#below.offsetHeight || 1);
  }
}
