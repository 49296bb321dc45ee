/**
 * Scrolls through a text of any length while only the blocks in view exist.
 *
 * Spacers of estimated height stand for the rest. The reader's place is kept as an `anchor`, the character
 * at the top edge, which is also how panes of different heights stay together.
 */

import { element } from "../dom.js";

/**
 * @typedef {import("./cells.js").Block} Block
 *
 * @typedef {object} Content
 * @property {number[]} edges
 * @property {number} length
 * @property {string} look blocks of the same look can be drawn over each other, and are as tall for the same text
 * @property {(start: number, end: number, old?: Block) => Block} draw
 */

const MARGIN = 60;
/** Browsers cap an element's height at a few times this. */
const TALLEST = 8_000_000;

export class Scroller {
  anchor = 0;
  /** @type {Map<number, Block>} the blocks that exist, by their number among the edges */
  blocks = new Map();
  /** @type {Content} */
  #content = { edges: [], length: 0, look: "", draw: () => ({ element: element("div"), cells: [] }) };
  /** @type {Block[]} those of an earlier content, which hold the scroll bar in place until others are drawn */
  #outdated = [];
  #above = element("div");
  #middle = element("div");
  #below = element("div");
  #range = [0, 0];
  #ownScroll = 0;
  #pixelsPerCharacter = 0;
  #measuredLength = 0;
  /** Whether the scroll bar is at the anchor. */
  #isPlaced = false;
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
   * Replace the content, and draw over the blocks that exist. It measures nothing, so that all panes can be
   * loaded for the price of one layout. `settle` or `goTo` must follow.
   * @param {Content} content
   */
  load(content) {
    const { edges, length, look, draw } = content;
    const sameLook = look === this.#content.look;
    if (!sameLook || Math.abs(length - this.#measuredLength) > length / 10) this.#pixelsPerCharacter = 0;
    this.#content = content;
    const old = this.#inOrder().map(([, block]) => block);
    const [start] = this.#range;
    this.#isPlaced &&= sameLook && edges.includes(start);
    this.blocks.clear();
    if (sameLook && this.holds(start)) {
      const first = this.#numberAt(start);
      for (const [index, block] of old.splice(0, edges.length - 1 - first).entries()) {
        this.blocks.set(first + index, draw(edges[first + index], edges[first + index + 1], block));
      }
    }
    this.#outdated.push(...old);
  }

  /** Fill the view after `load`. Where it can, it leaves every line at the very pixel where it was. */
  settle() {
    const offset = this.#ownScroll - this.#above.offsetHeight;
    const place = this.#isPlaced && offset >= 0 ? this.#placeAt(offset) : undefined;
    this.goTo(place ?? this.anchor, true);
  }

  get cells() {
    return this.#inOrder().flatMap(([, block]) => block.cells);
  }

  #inOrder() {
    return [...this.blocks].sort(([one], [other]) => one - other);
  }

  /** @param {number} place */
  #numberAt(place) {
    const { edges } = this.#content;
    return Math.min(edges.findLastIndex((edge) => edge <= place), edges.length - 2);
  }

  /** @param {number} place */
  holds(place) {
    const { edges, length } = this.#content;
    return place >= edges[0] && (place < edges[edges.length - 1] || edges[edges.length - 1] === length);
  }

  /** @param {number} place */
  hasDrawn(place) {
    const [start, end] = this.#range;
    return this.#isPlaced && start <= place && (place < end || end === this.#content.length);
  }

  /**
   * Draw the blocks around a place and bring it to the top edge.
   * @param {number} place
   * @param {boolean} [steady] move the spacers rather than the scroll bar, so as not to disturb a scroll in progress
   */
  goTo(place, steady = false) {
    const { edges, length } = this.#content;
    this.anchor = Math.min(place, length);
    this.#isPlaced = this.holds(this.anchor);
    if (!this.#isPlaced) return; // the server has yet to send that part
    const here = this.#numberAt(this.anchor);
    const share = (this.anchor - edges[here]) / (edges[here + 1] - edges[here] || 1);
    const view = Number.parseFloat(this.element.style.maxHeight);

    let [first, last] = [here, here];
    let above = share * this.#height(here);
    let below = this.#height(here) - above;
    while (below < view + MARGIN && last < edges.length - 2) below += this.#height(++last);
    while (above < Math.max(view - below, 0) + MARGIN && first > 0) above += this.#height(--first);
    for (const [number, block] of this.blocks) {
      if (number >= first && number <= last) continue;
      this.blocks.delete(number);
      block.element.remove();
    }
    for (const block of this.#outdated.splice(0)) block.element.remove();

    const [start, end] = [edges[first], edges[last + 1]];
    this.#range = [start, end];
    if (!this.#pixelsPerCharacter) this.#measuredLength = length;
    this.#pixelsPerCharacter ||= Math.min((above + below) / (end - start || 1), TALLEST / (length || 1));
    const estimate = start * this.#pixelsPerCharacter;
    const unmoved = this.#ownScroll - above;
    const top = steady && Math.abs(unmoved - estimate) < estimate / 2 ? unmoved : estimate;
    this.#above.style.height = `${Math.round(top)}px`;
    this.#below.style.height = `${Math.round((length - end) * this.#pixelsPerCharacter)}px`;
    this.#scrollTo(Math.round(top) + above);
  }

  /**
   * Scroll no further than needed to show an element.
   * @param {HTMLElement} target
   * @param {boolean} [centred] bring it to the middle instead
   */
  bringIntoView(target, centred = false) {
    const [box, view] = [target.getBoundingClientRect(), this.element.getBoundingClientRect()];
    const least = Math.max(box.bottom + 10 - view.bottom, 0) || Math.min(box.top - 14 - view.top, 0);
    const shift = centred ? (box.top + box.bottom - view.top - view.bottom) / 2 : least;
    const before = this.#ownScroll;
    if (shift) this.#scrollTo(before + shift);
    if (this.#ownScroll === before) return;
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
    const following = this.#inOrder().find(([other]) => other > number)?.[1];
    this.#middle.insertBefore(block.element, following?.element ?? null);
    this.blocks.set(number, block);
    return block;
  }

  #anchorInView() {
    const { length } = this.#content;
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    const [start, end] = this.#range;
    if (scrollTop <= 0) return 0;
    if (scrollTop + clientHeight >= scrollHeight - 1) return length;
    const offset = scrollTop - this.#above.offsetHeight;
    if (offset < 0) return (start * scrollTop) / this.#above.offsetHeight;
    const beyond = (offset - this.#middle.offsetHeight) / (this.#below.offsetHeight || 1);
    return this.#placeAt(offset) ?? end + (length - end) * Math.max(beyond, 0);
  }

  /**
   * The place that is so many pixels into the blocks that exist, if they reach that far.
   * @param {number} pixels
   */
  #placeAt(pixels) {
    const { edges } = this.#content;
    let offset = pixels;
    for (const [number, { element: { offsetHeight: height } }] of this.#inOrder()) {
      if (offset < height) return edges[number] + ((edges[number + 1] - edges[number]) * offset) / height;
      offset -= height;
    }
    return undefined;
  }
}
