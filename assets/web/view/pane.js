/** A pane's frame: its name, its count and what to make of it, or why it has none. */

import { button, element, setChildren } from "../dom.js";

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
  #figures = element("div", "figures");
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
    const head = element("div", "head", element("div", "names", this.#title, this.#name), this.#figures, this.#note);
    this.body = element("div", "body");
    this.element = element("div", "pane", head, this.#state, this.body, this.#caveat, this.#copy);
  }

  /** @param {import("./payload.js").PaneHead} pane */
  show(pane) {
    const { name, title, note, caveat, tokens } = pane;
    this.element.dataset.tokenizer = name;
    this.#title.title = title || name;
    setChildren(this.#title, [new Text(title || name)]);
    setChildren(this.#name, [new Text(title && title !== name ? name : "")]);
    setChildren(this.#note, [new Text(note)]);
    setChildren(this.#caveat, caveat ? [new Text(caveat)] : []);
    this.#copy.hidden = !tokens?.count;
    this.#copyIds.hidden = !tokens?.hasIds;
    setChildren(this.#figures, tokens ? figures(tokens) : pane.counting ? counting() : []);
    this.#showState(pane);
  }

  /** @param {import("./payload.js").PaneHead} pane */
  #showState({ tokens, error, can_retry, progress, counting }) {
    const key = tokens || counting ? "" : `${error} ${progress}`;
    if (key === this.#stateKey) return; // a button that is being pressed must not be replaced
    this.#stateKey = key;
    this.#state.replaceChildren();
    if (error) {
      this.#state.append(Object.assign(element("p", "error", error), { role: "alert" }));
      if (can_retry && this.#retry) this.#state.append(button("Retry", this.#retry));
    } else if (key) {
      const bar = Object.assign(element("progress"), { ariaLabel: "Download" }, progress ? { value: progress } : {});
      this.#state.append(element("p", "", progress < 1 ? "Downloading…" : "Loading…"), bar);
    }
  }
}

/** As tall as the figures, so that the text below stays put. */
const counting = () => [element("span", "count", element("b", "", "Counting…")), element("span", "small-print rate", "\u00a0")];

/** @param {import("./payload.js").Tokens} tokens */
function figures({ count, excerpt, standing, loss, basis }) {
  const parts = [element("span", "count", element("b", "", count.toLocaleString("en")), count === 1 ? " token" : " tokens")];
  if (loss) parts.push(Object.assign(element("span", "tag loss", loss), { title: LOSS }));
  if (standing) parts.push(element("span", standing === "shortest" ? "tag best" : "tag", standing));
  const rate = count ? [element("span", "rate", `${(excerpt.length / count).toFixed(2)} characters per token`)] : [];
  const mark = basis ? [Object.assign(element("span", "basis", basis), { title: BASES[basis] })] : [];
  parts.push(element("span", "small-print", ...rate, ...mark));
  return parts;
}
