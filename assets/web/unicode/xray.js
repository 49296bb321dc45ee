/** The X-ray: a bar of the costliest spans, and a strip that shows one window of the text. */

import { button, counted, element } from "../dom.js";
import { spelledOut } from "../view/clusters.js";
import { drawStrip } from "./strip.js";

/**
 * @typedef {{ span: number[], text: string, tokens: number }} Costly
 * @typedef {import("./strip.js").Excerpt & { end: number, length: number, step: number, explained: string | null, costliest: Costly[] }} Data
 */

export const styles = ["unicode/xray.css"];

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function xray(root, send) {
  const [bar, strip, foot] = ["bar", "strip", "bar foot"].map((name) => root.appendChild(element("div", name)));
  Object.assign(strip, { tabIndex: 0, role: "group", ariaLabel: "Characters, bytes and tokens" });
  /** @type {Data | undefined} */
  let shown;
  let width = 0;

  function draw() {
    width = strip.clientWidth;
    if (!shown || !width) return;
    strip.replaceChildren(...drawStrip(shown, width));
    strip.scrollTop = strip.querySelector(".chosen")?.parentElement?.offsetTop ?? strip.scrollTop;
  }
  new ResizeObserver(() => requestAnimationFrame(() => strip.clientWidth !== width && draw())).observe(strip);

  /**
   * Replace a bar's controls, and leave the keyboard's focus where it was.
   * @param {HTMLElement} parent
   * @param {HTMLElement[]} controls
   */
  function fill(parent, controls) {
    const focused = [...parent.children].findIndex((child) => child.matches(":focus"));
    parent.replaceChildren(...controls);
    controls[focused]?.focus();
  }

  return {
    /** @param {Data} data */
    update(data) {
      if (JSON.stringify(data) === JSON.stringify(shown)) return;
      if (data.start !== shown?.start) strip.scrollTop = 0;
      shown = data;
      fill(bar, costliest(data, send));
      fill(foot, [
        element("span", "key", "A red bar is a token boundary inside a character. Hatched bytes reach no token."),
        ...pager(data, send),
      ]);
      draw();
    },
  };
}

/**
 * @param {Data} data
 * @param {import("../component.js").Send} send
 */
function costliest({ rows, explained, costliest: spans, chosen }, send) {
  if (!explained) return [];
  const picker = element("select", "", ...rows.map(({ name, model }) => new Option(model, name, false, name === explained)));
  picker.ariaLabel = "Tokenizer to explain";
  picker.addEventListener("change", () => send({ tokenizer: picker.value }));
  const chips = spans.map(({ span, text, tokens }) => {
    const chip = button("", () => send({ span }), "chip");
    chip.append(element("bdi", "", chipText(text, span[1] - span[0])), element("b", "", counted(tokens, "token")));
    chip.ariaPressed = String(String(span) === String(chosen));
    return chip;
  });
  const at = (chosen ?? spans[0]?.span)?.[0];
  const link = at === undefined ? [] : [button("Explain in Pipeline →", () => send({ pipeline: at }), "link")];
  const none = chips.length ? [] : [element("span", "key", "nothing takes more than one token")];
  return [element("span", "", "Costliest in"), picker, ...chips, ...none, ...link];
}

/**
 * Emoji stay whole; anything else that is invisible is named.
 * @param {string} text the start of a span
 * @param {number} length the whole span's
 */
function chipText(text, length) {
  if (/^\p{Default_Ignorable_Code_Point}{2,}$/u.test(text)) return `⟨${length.toLocaleString("en")} hidden⟩`;
  return (/^\p{RGI_Emoji}+$/v.test(text) ? text : spelledOut(text)) + (length > [...text].length ? "…" : "");
}

/**
 * @param {Data} data
 * @param {import("../component.js").Send} send
 */
function pager({ start, end, length, step }, send) {
  if (!start && end === length) return [];
  const earlier = button("← Earlier", () => send({ start: Math.max(start - step, 0) }), "link");
  const later = button("Later →", () => send({ start: end }), "link");
  [earlier.disabled, later.disabled] = [!start, end === length];
  const place = Object.assign(element("input"), {
    type: "number",
    min: 0,
    max: length - 1,
    value: start,
    ariaLabel: "First code point shown",
  });
  place.addEventListener("change", () => send({ start: Math.trunc(place.valueAsNumber) || 0 }));
  return [
    earlier,
    place,
    element("span", "", `to ${end.toLocaleString("en")} of ${length.toLocaleString("en")}`),
    later,
  ];
}
