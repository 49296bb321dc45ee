/** The token view: panes side by side that scroll together and light the same characters. */

import { copy } from "../clipboard.js";
import { answers } from "../keystroke_socket.js";
import { button, element, listenWhileShown } from "../dom.js";
import { isCurrent, isOvertaken, revisions } from "../revisions.js";
import { Answer } from "./answer.js";
import { Board } from "./board.js";
import { spanOf } from "./cells.js";
import { describe } from "./details.js";
import { Legend } from "./legend.js";
import { darken, light } from "./lights.js";
import { Pane } from "./pane.js";
import { unpack } from "./payload.js";

export const styles = ["view/view.css", "view/marks.css"];

const HINT = matchMedia("(hover: none)").matches
  ? "Tap a token for its details."
  : "Point at a token, or reach it with Tab and the arrow keys, for its details.";
const [COUNTING_POLL_MS, POLL_MS, DIM_MS, RESEND_MS] = [150, 400, 500, 1500];
/** More pages are fetched when the reader comes this near to the start or the end of those it has. */
const [NEAR_START, NEAR_END] = [1200, 3600];

class TokenView {
  /** @type {import("./payload.js").Payload} */
  #data = { view: "text", height: 0, panes: [] };
  /** @type {Map<string, { pane: Pane, board: Board }>} */
  #parts = new Map();
  /** @type {Board[]} those that are on show */
  #boards = [];
  /** @type {import("./cells.js").Cell | null} */
  #pointed = null;
  #pinned = false;
  #occasion = "";
  #fetching = 0;
  #polling = 0;
  #dimming = 0;
  /** @type {{ request: number, pressed: HTMLElement } | null} */
  #copying = null;
  #width = 0;

  #answer = new Answer(() => this.send?.({ findings: true }));
  #grid = element("div", "panes");
  #facts = Object.assign(element("div", "facts"), { ariaLive: "polite" });
  #why = button("Why these tokens?", () => this.#explain(), "link why");
  #details = element("div", "details", this.#facts, this.#why);
  #legend = new Legend();

  /** @type {import("./board.js").Listener} */
  #listener = {
    point: (cell, how, board) => this.#point(cell, how, board),
    scrolled: (board) => this.#follow(board),
    release: () => this.#release(),
    explain: () => this.#explain(),
  };
  #aligned = new Board(this.#listener);

  /**
   * @param {HTMLElement} root
   * @param {import("../component.js").Send} [send] absent in an export, which has no server
   */
  constructor(root, send) {
    this.root = root;
    this.send = send;
    this.#aligned.element.classList.add("rows");
    root.append(this.#answer.element, this.#grid, this.#aligned.element, this.#details, this.#legend.element);
    root.addEventListener("pointerleave", () => this.#pinned || darken());
    listenWhileShown(root, revisions, "change", () => this.#showCounts());
    listenWhileShown(root, answers, "frame", (data) => data.key === this.#data.key && this.#show(data));
    new ResizeObserver(([{ contentRect }]) => {
      const before = this.#width;
      this.#width = contentRect.width;
      if (before !== this.#width) requestAnimationFrame(() => this.#draw());
    }).observe(root);
  }

  /** @param {Uint8Array} bytes */
  update(bytes) {
    this.#show(unpack(bytes));
  }

  /** @param {import("./payload.js").Payload} data */
  #show(data) {
    if (data.source && isOvertaken(data.source, this.#data.source)) {
      this.send?.({ poll: true }); // it may have held news, such as another tokenizer
      return;
    }
    this.#data = data;
    const { panes, clipboard } = this.#data;
    if (this.#copying && clipboard?.request === this.#copying.request) copy(clipboard.text, this.#copying.pressed);
    if (clipboard) this.#copying = null;
    this.#width ||= this.root.getBoundingClientRect().width;
    this.#draw();
    this.#showCounts();
    clearTimeout(this.#fetching);
    this.#fetching = 0;
    for (const board of this.#boards) this.#fetchAround(board);
    clearInterval(this.#polling);
    if (panes.some((pane) => !pane.tokens && !pane.error)) {
      const poll = () => (this.root.isConnected ? this.send?.({ poll: true }) : clearInterval(this.#polling));
      this.#polling = setInterval(poll, panes.some((pane) => pane.counting) ? COUNTING_POLL_MS : POLL_MS);
    }
  }

  /** All panes are changed before any is measured, since to alternate would lay the page out each time. */
  #draw() {
    const { panes, view, height } = this.#data;
    for (const board of this.#boards) board.scroller.catchUp();
    const before = this.#boards[0]?.scroller.anchor ?? 0;
    this.#release();
    this.#answer.show(this.#data);
    const parts = new Map(panes.map(({ name }, index) => [`${index} ${name}`, this.#part(index, name)]));
    if ([...parts.keys()].join() !== [...this.#parts.keys()].join()) {
      this.#grid.replaceChildren(...[...parts.values()].map(({ pane }) => pane.element));
    }
    this.#parts = parts;
    this.root.dataset.view = view;
    const columns = view === "aligned" || panes.length < 5 ? panes.length : Math.ceil(panes.length / 2);
    this.#details.hidden = !panes.length;
    this.#grid.style.setProperty("--columns", String(columns));

    const rows = panes.flatMap(({ tokens }) => tokens ?? []);
    const boards = [];
    for (const [index, { pane, board }] of [...parts.values()].entries()) {
      const { tokens, counting } = panes[index];
      pane.show(panes[index]);
      // While it counts, a pane keeps its last picture, dimmed, so that typing does not make it blink.
      board.element.inert = counting;
      board.element.hidden = view === "aligned" || (counting ? board.element.hidden || !board.rows.length : !tokens);
      if (!tokens || view === "aligned") continue;
      board.load([tokens], view, height, this.#width / columns);
      boards.push(board);
    }
    this.#aligned.element.hidden = view !== "aligned" || !rows.length;
    if (!this.#aligned.element.hidden) {
      this.#aligned.load(rows.filter(({ excerpt }) => excerpt === rows[0].excerpt), view, height, this.#width);
      boards.push(this.#aligned);
    }
    this.#legend.show(rows);
    for (const board of boards) this.#place(board, before);
    this.#occasion = this.#data.reveal?.occasion ?? "";
    this.#boards = boards;
  }

  /**
   * Scroll a board that has just been loaded to the place that the server names, or else keep the reader's.
   * @param {Board} board
   * @param {number} before where the first board was, for one that joins it
   */
  #place(board, before) {
    const { panes, reveal } = this.#data;
    const own = panes.find(({ tokens }) => tokens === board.rows[0])?.reveal ?? null;
    const [isFirst, joins] = [board.excerpt.index === 0, !this.#boards.includes(board)];
    const isNews = reveal && reveal.occasion !== this.#occasion;
    if (own !== null && (isNews || joins)) return board.centre(own);
    if (isFirst && joins) board.scroller.goTo(before, true);
    if (isFirst && isNews && reveal.at !== null) board.reveal(reveal.at);
    else board.scroller.settle();
  }

  /**
   * @param {number} index
   * @param {string} name
   */
  #part(index, name) {
    const known = this.#parts.get(`${index} ${name}`);
    if (known) return known;
    const pane = new Pane({
      copy: (what, pressed) => this.#copy(index, what, pressed),
      retry: this.send && (() => this.send?.({ retry: name })),
    });
    const board = new Board(this.#listener);
    pane.body.append(board.element);
    return { pane, board };
  }

  /** A pane carries `data-count` only while its count is that of the text in the box. */
  #showCounts() {
    const current = !this.#data.source || isCurrent(this.#data.source);
    // Only a slow answer dims the panes, so that ordinary typing neither flickers nor repaints them twice.
    clearTimeout(this.#dimming);
    if (current) this.root.classList.toggle("behind", false);
    else this.#dimming = setTimeout(() => this.root.classList.add("behind"), DIM_MS);
    for (const [index, { pane }] of [...this.#parts.values()].entries()) {
      const { tokens } = this.#data.panes[index];
      if (tokens && current) pane.element.dataset.count = String(tokens.count);
      else delete pane.element.dataset.count;
    }
  }

  /** @param {Board} leader */
  #follow(leader) {
    for (const board of this.#boards) {
      if (board !== leader && board.excerpt === leader.excerpt) board.scroller.goTo(leader.scroller.anchor);
    }
    this.#fetchAround(leader);
  }

  /** @param {Board} board */
  #fetchAround(board) {
    const { start, end, length, index } = board.excerpt;
    const position = Math.round(board.scroller.anchor);
    const short = (start > 0 && position - start < NEAR_START) || (end < length && end - position < NEAR_END);
    if (!short || this.#fetching || !this.root.isConnected) return;
    this.send?.({ text: index, position });
    this.#fetching = setTimeout(() => {
      this.#fetching = 0;
      this.#fetchAround(board);
    }, RESEND_MS);
  }

  /**
   * A click or a key holds the token, so that the pointer can travel to the link below.
   * @param {import("./cells.js").Cell} cell
   * @param {"hover" | "click" | "key"} how
   * @param {Board} leader
   */
  #point(cell, how, leader) {
    if (how === "hover" && this.#pinned) return;
    if (how === "click" && this.#pinned && cell === this.#pointed) return this.#release();
    [this.#pointed, this.#pinned] = [cell, how === "click"];
    if (how !== "hover") {
      // To share the leader's top edge is not enough, since one pane may need three times the lines of another.
      for (const board of this.#boards) if (board !== leader && board.excerpt === leader.excerpt) board.show(...spanOf(cell));
      this.#fetchAround(leader);
    }
    light(cell, this.#boards);
    this.#facts.replaceChildren(...describe(cell));
    this.#why.hidden = !this.#data.explain;
  }

  #release() {
    [this.#pointed, this.#pinned] = [null, false];
    darken();
    if (this.#facts.textContent !== HINT) this.#facts.textContent = HINT;
    this.#why.hidden = true;
  }

  #explain() {
    if (!this.#pointed || !this.#data.explain) return;
    const [start, end] = spanOf(this.#pointed);
    this.send?.({ explain: this.#pointed.tokens.name, at: Math.max(start, end - 1) });
  }

  /**
   * @param {number} index
   * @param {"ids" | "pieces"} what
   * @param {HTMLElement} pressed
   */
  #copy(index, what, pressed) {
    const { tokens } = this.#data.panes[index];
    if (!tokens) return;
    if (tokens.sent < tokens.count) {
      this.#copying = { request: Date.now(), pressed };
      this.send?.({ copy: what, pane: index, id: this.#copying.request });
      return;
    }
    const values = Array.from(tokens.entryOf, (_, at) => JSON.stringify(tokens.entry(at)[what === "ids" ? 0 : 1]));
    copy(`[${values.join(", ")}]`, pressed);
  }
}

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} [send]
 */
export default function tokenView(root, send) {
  return new TokenView(root, send);
}
