/** Each byte's entropy as a bar, with a threshold to drag, over the patches that it makes and fixed groups. */

import { counted, element } from "../dom.js";
import { spelledAlone } from "../view/chip.js";

export const styles = ["pipeline/entropy.css"];

/**
 * @typedef {object} Entropies
 * @property {string} text
 * @property {boolean} [backwards]
 * @property {number[]} bits for each byte of the text in UTF-8
 * @property {number} threshold
 * @property {number} most the top of the scale
 * @property {number} group the bytes in a fixed group
 */

const TINTS = 5;
const ROWS = ["Entropy", "Text", "Patches", "Fixed"];

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function entropy(root, send) {
  /** @type {Entropies} */
  let shown = { text: "", bits: [], threshold: Number.NaN, most: 1, group: 1 };
  /** @type {number[]} */
  const unanswered = [];
  const answer = Object.assign(element("p", "tv-answer"), { role: "status" });
  const slider = Object.assign(element("input"), { type: "range", min: "0", step: "0.1" });
  const reading = element("span", "reading");
  const bytes = Object.assign(element("div", "bytes"), { tabIndex: 0, role: "group", ariaLabel: "The bytes and their patches" });
  const names = element("div", "names", ...ROWS.map((name) => element("span", "", name)));
  const figure = element("div", "figure", names, bytes);
  root.append(answer, element("label", "control", "Threshold", slider, reading), figure);

  function paint() {
    const [threshold, { bits, group, most }] = [slider.valueAsNumber, shown];
    let patches = 0;
    bytes.style.setProperty("--threshold", String(threshold / most));
    bytes.querySelectorAll(".byte").forEach((byte, at) => {
      const starts = at === 0 || bits[at] > threshold;
      patches += Number(starts);
      byte.classList.toggle("over", bits[at] > threshold);
      byte.children[1].className = `patch t${(patches - 1) % TINTS}${starts ? " starts" : ""}`;
    });
    reading.textContent = `${threshold.toFixed(1)} bits`;
    answer.textContent =
      `At ${reading.textContent}, ${counted(bits.length, "byte")} ${bits.length === 1 ? "makes" : "make"} ` +
      `${patches.toLocaleString("en")} ${patches === 1 ? "patch" : "patches"}, ` +
      `against ${counted(Math.ceil(bits.length / group), "fixed group")} of ${group}.`;
  }

  function commit() {
    unanswered.push(slider.valueAsNumber);
    send({ threshold: slider.valueAsNumber });
  }

  slider.addEventListener("input", paint);
  slider.addEventListener("change", commit);
  bytes.addEventListener("pointerdown", (down) => {
    const plot = /** @type {Element} */ (down.target).closest(".plot")?.getBoundingClientRect();
    if (!plot || down.pointerType === "touch") return; // a finger scrolls, and has the slider
    const follow = (/** @type {PointerEvent} */ { clientY }) => {
      slider.valueAsNumber = ((plot.bottom - clientY) / plot.height) * shown.most;
      paint();
    };
    down.preventDefault();
    bytes.setPointerCapture(down.pointerId);
    bytes.onpointermove = follow;
    follow(down);
  });
  bytes.addEventListener("lostpointercapture", () => {
    if (bytes.onpointermove) commit();
    bytes.onpointermove = null;
  });

  return {
    /** @param {Entropies} data */
    update(data) {
      if (data.text !== shown.text || data.group !== shown.group) bytes.replaceChildren(...drawCharacters(data));
      figure.dir = data.backwards ? "rtl" : "ltr";
      slider.max = String(data.most);
      // An answer to an earlier drag must not undo a later one.
      const echo = unanswered.indexOf(data.threshold);
      unanswered.splice(0, echo + 1);
      if (echo < 0 && data.threshold !== shown.threshold) slider.valueAsNumber = data.threshold;
      shown = data;
      paint();
    },
  };
}

/** @param {Entropies} data */
function drawCharacters({ text, bits, most, group }) {
  let at = 0;
  return Array.from(text, (character) => {
    const columns = Array.from(new TextEncoder().encode(character), (value) => {
      const fixed = element("span", `fixed t${Math.floor(at / group) % TINTS}${at % group ? "" : " starts"}`);
      const byte = element("span", "byte", element("span", "plot"), element("span", "patch"), fixed);
      byte.title = `Byte ${value.toString(16).toUpperCase().padStart(2, "0")}: ${bits[at].toFixed(2)} bits`;
      byte.style.setProperty("--height", String(bits[at++] / most));
      return byte;
    });
    const label = spelledAlone(character);
    return element("span", "character", element("span", label.length > 2 ? "label small" : "label", label), ...columns);
  });
}
