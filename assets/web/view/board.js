/** A scrolling area of drawn tokens that can be pointed at and walked by keyboard: a pane's body, or all rows. */

import { spanOf } from "./cells.js";
import { drawAligned } from "./draw_aligned.js";
import { drawChips } from "./draw_chips.js";
import { drawText } from "./draw_text.js";
import { Scroller } from "./scroller.js";

/**
 * @typedef {import("./cells.js").Cell} Cell
 * @typedef {import("./payload.js").Tokens} Tokens
 *
 * @typedef {object} Listener
 * @property {(cell: Cell, how: "hover" | "click" | "key", board: Board) => void} point
 * @property {(board: Board) => void} scrolled
 * @property {() => void} release
 * @property {() => void} explain
 */

/** The least characters a block has in each view. An edit lays a whole block out again, and a new one costs a layout. */
const BLOCK_SIZE = { text: 80, tokens: 160, aligned: 320 };
/** A caret this near to the reader's place may be in view already. */
const NEAR = 4000;

export class Board {
  /** @type {Tokens[]} */
  rows = [];
  #row = 0;
  /** The keyboard's token, counted from the start of the whole text. */
  #cursor = -1;
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.scroller = new Scroller(() => listener.scrolled(this));
    this.element = Object.assign(this.scroller.element, { tabIndex: 0, role: "group" });
    this.element.addEventListener("pointerover", (event) => this.#pointAt(event.target, "hover"));
    this.element.addEventListener("click", (event) => this.#pointAt(event.target, "click"));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.addEventListener("focus", () => this.element.matches(":focus-visible") && this.#step(0));
  }

  get excerpt() {
    return this.rows[0].excerpt;
  }

  get cells() {
    return this.scroller.cells;
  }

  /**
   * @param {Tokens[]} rows one, unless the view is `aligned`
   * @param {import("./payload.js").ViewName} view
   * @param {number} height
   * @param {number} width of the whole view
   */
  load(rows, view, height, width) {
    this.rows = rows;
    this.#row = Math.min(this.#row, rows.length - 1);
    this.element.style.maxHeight = `${height}px`;
    const label = `Tokens of ${rows.map((row) => row.name).join(", ")}. Arrow keys move between them.`;
    if (this.element.ariaLabel !== label) this.element.ariaLabel = label;
    const drawOne = view === "tokens" ? drawChips : drawText;
    const frame = view === "aligned" && this.#frame();
    this.scroller.load({
      edges: this.excerpt.blockEdges(BLOCK_SIZE[view], view !== "text"),
      length: this.excerpt.length,
      look: `${view} ${rows.length} ${width} ${height}`,
      draw: (start, end, old) => (frame ? drawAligned(rows, start, end, frame, old) : drawOne(rows[0], start, end, old)),
    });
  }

  #frame() {
    const { fontSize, fontFamily } = getComputedStyle(this.element);
    return { font: `${fontSize} ${fontFamily}`, width: this.element.clientWidth };
  }

  /**
   * Fill the view, and show what comes before a caret while moving as little as possible.
   * @param {number} place
   */
  reveal(place) {
    const { scroller } = this;
    if (place && Math.abs(place - scroller.anchor) < NEAR) scroller.settle();
    else scroller.goTo(place);
    const cell = this.#drawnAround(Math.max(place - 1, 0)).findLast((drawn) => drawn.start < place);
    if (cell) scroller.bringIntoView(cell.element);
  }

  /**
   * Show a place with what is on both sides of it.
   * @param {number} place
   */
  centre(place) {
    this.scroller.goTo(place);
    const cell = this.cells.find((drawn) => drawn.end > place);
    if (cell) this.scroller.bringIntoView(cell.element, true);
  }

  /**
   * Show the cells that hold some characters, or the first of them if there is no room for all.
   * @param {number} start
   * @param {number} end
   */
  show(start, end) {
    for (const place of [Math.max(end - 1, start), start]) {
      const holders = this.#drawnAround(place).filter((cell) => cell.start <= place && place < cell.end);
      for (const cell of [holders.at(-1), holders[0]]) if (cell) this.scroller.bringIntoView(cell.element);
    }
  }

  /**
   * The cells that exist, once a place is among them.
   * @param {number} place
   */
  #drawnAround(place) {
    if (!this.scroller.hasDrawn(place)) this.scroller.goTo(place);
    return this.cells;
  }

  /**
   * @param {EventTarget | null} target
   * @param {"hover" | "click"} how
   */
  #pointAt(target, how) {
    const drawn = target instanceof Element && target.closest(".cell");
    const cell = drawn && this.cells.find(({ element }) => element === drawn);
    if (!cell) return;
    if (how === "click") [this.#row, this.#cursor] = [this.rows.indexOf(cell.tokens), cell.tokens.first + cell.first];
    this.#listener.point(cell, how, this);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    /** @type {Record<string, (() => void) | false>} */
    const actions = {
      ArrowRight: () => this.#step(1),
      ArrowLeft: () => this.#step(-1),
      ArrowDown: this.rows.length > 1 && (() => this.#changeRow(1)),
      ArrowUp: this.rows.length > 1 && (() => this.#changeRow(-1)),
      Escape: this.#listener.release,
      Enter: this.#listener.explain,
    };
    const action = !event.altKey && !event.metaKey && actions[event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  /** @param {number} by */
  #changeRow(by) {
    const from = this.rows[this.#row];
    this.#row = Math.min(Math.max(this.#row + by, 0), this.rows.length - 1);
    const to = this.rows[this.#row];
    this.#cursor = to.first + Math.max(to.startingFrom(from.starts[this.#cursor - from.first] + 1) - 1, 0);
    this.#step(0);
  }

  /** @param {number} by */
  #step(by) {
    const tokens = this.rows[this.#row];
    const drawn = this.cells.filter((cell) => cell.tokens === tokens && cell.count);
    if (!drawn.length) return;
    const holder = (/** @type {number} */ index) =>
      this.cells.find((cell) => cell.tokens === tokens && cell.first <= index && index < cell.first + cell.count);
    const current = this.#cursor - tokens.first;
    const first = holder(current) ? Math.min(Math.max(current + by, 0), tokens.sent - 1) : drawn[0].first;
    this.#cursor = tokens.first + first;
    const cell = { tokens, first, count: 1, start: 0, end: 0, clusters: [] };
    [cell.start, cell.end] = spanOf(cell);
    if (!holder(first)) this.scroller.goTo(cell.start);
    const target = holder(first);
    if (target) this.scroller.bringIntoView(target.element);
    this.#listener.point(cell, "key", this);
  }
}
