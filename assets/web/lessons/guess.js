/** The board of Guess the cuts: a phrase with a switch in every gap. Gap `n` stands before letter `n`. */

import { button, element } from "../dom.js";
import { read, write } from "../storage.js";
import { spelledOut } from "../view/clusters.js";

/**
 * @typedef {{ found: number[], missed: number[], extra: number[] }} Score
 * @typedef {{ puzzle: number, letters: string[], shapes: string[], score: Score | null, marks: number[] | null,
 *   live: boolean, tally: Record<number, number> | null }} Data `tally` is for the projector, which takes no marks
 */

export const styles = ["lessons/guess.css"];

const STROKE = "\u0640";
const OUTCOMES = /** @type {const} */ ([
  ["found", "✓", "found"],
  ["missed", "!", "missed"],
  ["extra", "✕", "not a cut"],
]);
const HELP = "Click or touch a gap. By keyboard: the arrows move, and Space marks.";

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function guess(root, send) {
  const phrase = Object.assign(element("div", "phrase"), { role: "toolbar", dir: "auto", ariaLabel: "Gaps" });
  const check = button("Check", () => shown?.score || send({ puzzle: shown?.puzzle, marks: marked() }), "button check");
  // A button of its own and at the far side, so that a second tap on Check never lands on it.
  const again = button("Try again", tryAgain, "button again");
  const help = element("span", "help");
  const foot = element("div", "foot", check, help, again);
  root.append(phrase, foot);

  /** @type {Data | undefined} */
  let shown;
  /** @type {HTMLButtonElement[]} */
  let gaps = [];

  const marked = () => gaps.flatMap((gap, index) => (gap.ariaPressed === "true" ? [index + 1] : []));

  /** They outlast a reload, or a look at another step. @param {number[]} marks */
  function setMarks(marks) {
    for (const [index, gap] of gaps.entries()) gap.ariaPressed = String(marks.includes(index + 1));
    write("marks", JSON.stringify({ [shown?.puzzle ?? 0]: marks }));
  }

  function tryAgain() {
    setMarks([]);
    send({ puzzle: shown?.puzzle, marks: null });
  }

  /** @param {HTMLButtonElement} gap */
  function toggle(gap) {
    if (!shown?.score) gap.ariaPressed = String(gap.ariaPressed !== "true");
    setMarks(marked());
    focus(gap);
  }

  /** The whole phrase is one stop for the Tab key. @param {HTMLButtonElement} gap */
  function focus(gap) {
    for (const other of gaps) other.tabIndex = other === gap ? 0 : -1;
    gap.focus();
  }

  phrase.addEventListener("keydown", (event) => {
    const at = gaps.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const right = phrase.matches(":dir(rtl)") ? -1 : 1;
    const to = { ArrowRight: at + right, ArrowLeft: at - right, Home: 0, End: gaps.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    if (gaps[to]) focus(gaps[to]);
  });

  /** @param {string[]} shapes */
  function build(shapes) {
    gaps = shapes.slice(1).map((shape, index) => {
      const gap = button("", toggle, shape.startsWith(STROKE) ? "gap joined" : "gap");
      return Object.assign(gap, { tabIndex: index ? -1 : 0 });
    });
    phrase.replaceChildren();
    /** @type {HTMLElement} */
    let parent = phrase;
    shapes.forEach((shape, index) => {
      // A number is set apart, or its gaps would turn it round in right-to-left text.
      if (parent === phrase && isInNumber(shapes, index)) parent = phrase.appendChild(element("bdi"));
      parent.append(element("span", "", spelledOut(shape)));
      if (!isInNumber(shapes, index + 1)) parent = phrase;
      parent.append(gaps[index] ?? "");
    });
  }

  /** @param {Data} data */
  function mark({ letters, score, live, tally }) {
    gaps.forEach((gap, index) => {
      const [outcome = "", sign = "", meaning = ""] = OUTCOMES.find(([key]) => score?.[key].includes(index + 1)) ?? [];
      const [before, after] = letters.slice(index, index + 2).map((letter) => letter.trim() || "space");
      Object.assign(gap.dataset, { outcome, sign, marks: tally?.[index + 1] ?? "" });
      gap.disabled = Boolean(tally);
      gap.ariaLabel = `Cut between ${before} and ${after}${meaning && `: ${meaning}`}`;
      if (tally) gap.ariaLabel += `, marked by ${tally[index + 1] ?? 0}`;
    });
    phrase.classList.toggle("tallied", Boolean(tally));
    [foot.hidden, check.hidden, again.hidden] = [Boolean(tally), live && Boolean(score), live || !score];
    check.textContent = live ? "Send" : "Check";
    help.textContent = score ? OUTCOMES.map(([, sign, meaning]) => `${sign}\u00a0${meaning}`).join("\u2003") : HELP;
  }

  return {
    /** @param {Data} data */
    update(data) {
      const isNew = data.puzzle !== shown?.puzzle;
      shown = data;
      if (isNew) build(data.shapes);
      if (data.score || data.tally) setMarks(data.marks ?? []);
      else if (isNew) setMarks(JSON.parse(read("marks") ?? "{}")[data.puzzle] ?? data.marks ?? []);
      mark(data);
    },
  };
}

/**
 * Whether a letter is a digit, or a separator between two.
 * @param {string[]} letters
 * @param {number} at
 */
function isInNumber(letters, at) {
  const [before, digit, after] = [at - 1, at, at + 1].map((index) => /^\p{Nd}/u.test(letters[index] ?? ""));
  return digit || (before && after && /[.,:٫٬]/.test(letters[at]));
}
