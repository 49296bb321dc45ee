/** A pane's frame: its name, its count and what to make of it, or why it has none. */

import { button, element, setChildren } from "../dom.js";

/**
 * @typedef {object} Actions
 * @property {(what: "ids" | "pieces", pressed: HTMLElement) => void} copy
 * @property {(() => void) | undefined} retry
 */

const LOSS = "Unknown or dropped characters. Whitespace is left out of the count and of the share.";

export class Pane {
  #title = element("bdi", "title");
  #name = element("bdi", "name");
  #figures = element("div", "figures");
  #note = element("p", "note");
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
    this.element = element("div", "pane", head, this.#state, this.body, this.#copy);
  }

  /** @param {import("./payload.js").PaneHead} pane */
  show(pane) {
    const { name, title, note, tokens } = pane;
    this.element.dataset.tokenizer = name;
    this.#title.title = title || name;
    setChildren(this.#title, [new Text(title || name)]);
    setChildren(this.#name, [new Text(title && title !== name ? name : "")]);
    setChildren(this.#note, [new Text(note)]);
    this.#copy.hidden = !tokens?.count;
    this.#copyIds.hidden = !tokens?.hasIds;
    setChildren(this.#figures, tokens ? figures(tokens) : []);
    this.#showState(pane);
  }

  /** @param {import("./payload.js").PaneHead} pane */
  #showState({ tokens, error, can_retry, progress }) {
    const key = tokens ? "" : `${error} ${progress}`;
    if (key === this.#stateKey) return; // a button that is being pressed must not be replaced
    this.#stateKey = key;
    this.#state.replaceChildren();
    if (error) {
      this.#state.append(Object.assign(element("p", "error", error), { role: "alert" }));
      if (can_retry && this.#retry) this.#state.append(button("Retry", this.#retry));
    } else if (!tokens) {
      const bar = Object.assign(element("progress"), { ariaLabel: "Download" }, progress ? { value: progress } : {});
      this.#state.append(element("p", "", progress < 1 ? "Downloading…" : "Loading…"), bar);
    }
  }
}

/** @param {import("./payload.js").Tokens} tokens */
function figures({ count, excerpt, standing, loss }) {
  const parts = [element("span", "count", element("b", "", count.toLocaleString("en")), count === 1 ? " token" : " tokens")];
  if (loss) parts.push(Object.assign(element("span", "tag loss", loss), { title: LOSS }));
  if (standing) parts.push(element("span", standing === "shortest" ? "tag best" : "tag", standing));
  if (count) parts.push(element("span", "rate", `${(excerpt.length / count).toFixed(2)} characters per token`));
  return parts;
}
