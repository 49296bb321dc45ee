/** A pane's frame: its name, its count and what to make of it, or why it has none. */

import { button, element, grouped, setChildren, setText } from "../dom.js";

/**
 * @typedef {object} Actions
 * @property {(what: "ids" | "pieces", pressed: HTMLElement) => void} copy
 * @property {(() => void) | undefined} retry
 */

const LOSS = "Unknown or dropped characters. Whitespace is left out of the count and of the share.";
/** @type {Record<string, string>} */
const BASES = {
  reconstructed: "Counted by an unofficial model of the tokenizer, which matches the counts that the API has given.",
  assumed: "Counted as an earlier model of its family. The publisher has not said that the tokenizer is the same.",
};

export class Pane {
  #title = element("bdi", "title");
  #name = element("bdi", "name");
  #figures = new Figures();
  #note = element("p", "note");
  #caveat = element("p", "note caveat");
  #state = element("div", "state");
  #copy;
  #copyIds;
  #retry;
  #stateKey = "";

  /** @param {Actions} actions */
  constructor({ copy, retry }) {
    this.#copyIds = button("IDs", (pressed) => copy("ids", pressed), "link");
    this.#copy = element("div", "copy", "Copy", this.#copyIds, button("pieces", (pressed) => copy("pieces", pressed), "link"));
    this.#retry = retry;
    const head = element("div", "head", element("div", "names", this.#title, this.#name), this.#figures.element, this.#note);
    this.body = element("div", "body");
    this.element = element("div", "pane", head, this.#state, this.body, this.#caveat, this.#copy);
  }

  /** @param {import("./payload.js").PaneHead} pane */
  show(pane) {
    const { name, title, note, caveat, tokens } = pane;
    if (this.element.dataset.tokenizer !== name) this.element.dataset.tokenizer = name;
    if (this.#title.title !== (title || name)) this.#title.title = title || name;
    setText(this.#title, title || name);
    setText(this.#name, title && title !== name ? name : "");
    setText(this.#note, note);
    setText(this.#caveat, caveat);
    this.#copy.hidden = !tokens?.count;
    this.#copyIds.hidden = !tokens?.hasIds;
    this.#figures.show(pane);
    this.#showState(pane);
  }

  /** @param {import("./payload.js").PaneHead} pane */
  #showState({ tokens, error, can_retry, progress, counting }) {
    const key = tokens || counting ? "" : `${error} ${progress}`;
    if (key === this.#stateKey) return; // a button that is being pressed must not be replaced
    this.#stateKey = key;
    this.#state.replaceChildren();
    if (error) {
      const parts = error.split(/`(tokviz [^`]*)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
      this.#state.append(Object.assign(element("p", "error", ...parts), { role: "alert" }));
      if (can_retry && this.#retry) this.#state.append(button("Retry", this.#retry));
    } else if (key) {
      const bar = Object.assign(element("progress"), { ariaLabel: "Download" }, progress ? { value: progress } : {});
      this.#state.append(element("p", "", progress < 1 ? "Downloading…" : "Loading…"), bar);
    }
  }
}

/** Its elements stay, and only their texts change as one types. */
class Figures {
  element = element("div", "figures");
  #number = element("b");
  #unit = new Text();
  #count = element("span", "count", this.#number, this.#unit);
  #loss = Object.assign(element("span", "tag loss"), { title: LOSS });
  #standing = element("span", "tag");
  #rate = element("span", "rate");
  #basis = element("span", "basis");
  #smallPrint = element("span", "small-print");

  /** @param {import("./payload.js").PaneHead} pane */
  show({ tokens, counting }) {
    const { count = 0, loss = "", standing = "", basis = "" } = tokens ?? {};
    const unit = !tokens ? "" : count === 1 ? " token" : " tokens";
    if (this.#unit.data !== unit) this.#unit.data = unit;
    setText(this.#number, tokens ? grouped(count) : "Counting…");
    setText(this.#loss, loss);
    setText(this.#standing, standing);
    this.#standing.classList.toggle("best", standing === "shortest");
    // While it counts, a blank line keeps the head's height, so that the text below stays put.
    setText(this.#rate, !tokens ? "\u00a0" : count ? `${(tokens.excerpt.length / count).toFixed(2)} characters per token` : "");
    setText(this.#basis, basis);
    if (basis) this.#basis.title = BASES[basis];
    setChildren(this.#smallPrint, withText(this.#rate, this.#basis));
    setChildren(this.element, tokens || counting ? [...withText(this.#count, this.#loss, this.#standing), this.#smallPrint] : []);
  }
}

/** @param {HTMLElement[]} parts */
const withText = (...parts) => parts.filter((part) => part.firstChild);
