/** The sentence above the panes, and the link to what the Unicode page would find in the text. */

import { counted, element, setChildren, setText } from "../dom.js";

export class Answer {
  #sentence = element("p", "tv-answer");
  #problem = Object.assign(element("p", "problem"), { role: "alert" });
  #link = Object.assign(element("a", "findings"), { href: "unicode" });
  element = element("div", "answer");

  /** @param {() => void} openFindings switches page within the session, which following the link would end */
  constructor(openFindings) {
    this.#link.addEventListener("click", (event) => {
      event.preventDefault();
      openFindings();
    });
  }

  /** @param {import("./payload.js").Payload} data */
  show({ answer = "", problem = "", findings = 0 }) {
    setText(this.#sentence, answer);
    setText(this.#link, `${counted(findings, "finding")} →`);
    setText(this.#problem, problem);
    const parts = [answer && this.#sentence, problem && this.#problem, findings && this.#link];
    setChildren(this.element, parts.filter((part) => part instanceof Element));
  }
}
