/** Named rows, each with a sentence, running text or a strip of chips for one or two tokenizers. */

import { copy } from "../clipboard.js";
import { button, element } from "../dom.js";
import { drawChip } from "../view/chip.js";
import { spelledOut } from "../view/clusters.js";

export const styles = ["pipeline/chips.css", "pipeline/strips.css"];

/**
 * @typedef {{ chips: (import("../view/chip.js").Chip & { at?: number })[], at?: number, lit?: boolean, backwards?: boolean }} Group
 * @typedef {[original: string, returned: string]} Stretch
 * @typedef {{ title: string, summary?: string, text?: string, copy?: string, trip?: Stretch[], groups?: Group[], backwards?: boolean }} Cell
 * @typedef {{ rows: { heading?: string, name?: string, hint?: string, figure?: string, cells: Cell[] }[], heads: string[] }} Sheet
 * @typedef {import("../component.js").Send} Send
 */

/**
 * @param {HTMLElement} root
 * @param {Send} send
 */
export default function strips(root, send) {
  let spelled = "";
  const strips = () => Array.from(root.querySelectorAll(".strip"));
  const centreAll = () => strips().forEach(centre);
  new ResizeObserver(centreAll).observe(root);
  return {
    /** @param {Sheet} sheet */
    update(sheet) {
      if (spelled === JSON.stringify(sheet)) return;
      spelled = JSON.stringify(sheet);
      const focused = strips().findIndex((strip) => strip.matches(":focus-within"));
      root.replaceChildren(...drawRows(sheet, send));
      /** @type {HTMLElement | null | undefined} */ (strips()[focused]?.querySelector("[tabindex='0']"))?.focus({ preventScroll: true });
      centreAll();
    },
  };
}

/**
 * @param {Sheet} sheet
 * @param {Send} send
 */
function drawRows({ rows, heads }, send) {
  const drawn = rows.map(({ heading, name, hint, figure, cells }) => {
    const row = element("div", name ? "row named" : "row", ...cells.map((cell) => drawCell(cell, send)));
    if (heading) row.prepend(element("h2", "heading", heading));
    if (name) row.prepend(element("div", "name", name));
    if (figure) row.prepend(element("div", "share", figure));
    if (hint) row.prepend(element("div", "hint", hint));
    return row;
  });
  const parting = rows.findIndex(({ cells }) => cells.length > 1);
  if (parting >= 0) {
    const names = heads.map((head) => element("div", "cell", head));
    drawn.splice(parting, 0, element("div", "row named heads", element("div", "name"), ...names));
  }
  return drawn;
}

/**
 * @param {Cell} cell
 * @param {Send} send
 */
function drawCell({ title, summary, text, copy: whole, trip, groups, backwards }, send) {
  const cell = element("div", "cell");
  if (summary) cell.append(element("p", "summary", summary));
  if (text) {
    const copier = button("Copy", (pressed) => copy(whole ?? text, pressed), "link");
    cell.append(element("div", "row decoded", drawProse(`${title}, as text`, [text]), copier));
  }
  if (trip) cell.append(...drawTrip(title, trip));
  if (groups?.length) cell.append(Object.assign(drawStrip(title, groups, send), { dir: backwards ? "rtl" : "ltr" }));
  return cell;
}

/**
 * @param {string} name
 * @param {(string | Node)[]} parts
 */
function drawProse(name, parts) {
  return scrollable(Object.assign(element("div", "prose", ...parts), { dir: "auto" }), name);
}

/**
 * A text as it went in and as it came back, each with what the other lacks marked.
 * @param {string} title
 * @param {Stretch[]} stretches
 */
function drawTrip(title, stretches) {
  return /** @type {const} */ ([["In", "del"], ["Out", "ins"]]).map(([name, tag], side) => {
    const parts = stretches.map((pair) => (pair[0] === pair[1] ? pair[side].replaceAll("\n", "↵") : element(tag, "", spelledOut(pair[side]))));
    return element("div", "row trip", element("div", "hint", name), drawProse(`${title}: ${name}`, parts));
  });
}

/**
 * Where chips can be chosen, the strip is one stop for the Tab key, and the arrows move within it.
 * @param {string} title
 * @param {Group[]} groups
 * @param {Send} send
 */
function drawStrip(title, groups, send) {
  const drawn = groups.map(({ chips, at, lit, backwards }) => {
    let pressed = at;
    const group = at === undefined ? element("span", "group") : button("", () => send({ at: pressed }), "group");
    group.dir = backwards ? "rtl" : "ltr";
    // The button captures the pointer, so its click does not tell which chip was under it.
    for (const chip of chips) group.appendChild(drawChip(chip)).addEventListener("pointerdown", () => (pressed = chip.at ?? at));
    if (at !== undefined) Object.assign(group, { tabIndex: -1, ariaPressed: String(Boolean(lit)) });
    return group;
  });
  const strip = scrollable(element("div", "strip", ...drawn), title);
  if (groups[0].at === undefined) return strip;
  strip.tabIndex = -1;
  (drawn[groups.findIndex(({ lit }) => lit)] ?? drawn[0]).tabIndex = 0;
  strip.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    drawn[drawn.indexOf(/** @type {HTMLElement} */ (event.target)) + (strip.dir === "rtl" ? -move : move)]?.focus();
  });
  return strip;
}

/** @param {Element} strip */
function centre(strip) {
  const marked = strip.querySelectorAll(strip.querySelector(".chosen") ? ".chosen" : "[aria-pressed=true]");
  const lit = Array.from(marked, (part) => part.getBoundingClientRect());
  const [first, last, frame] = [lit[0], lit.at(-1), strip.getBoundingClientRect()];
  if (!last) return;
  // Of something wider than the strip, the beginning is shown.
  const spare = Math.max(0, frame.width - (last.right - first.left)) / 2;
  strip.scrollLeft += first.left - frame.left - spare;
}

/**
 * Let the keyboard reach something that scrolls, and give it a name.
 * @param {HTMLElement} region
 * @param {string} name
 */
export function scrollable(region, name) {
  return Object.assign(region, { tabIndex: 0, role: "group", ariaLabel: name });
}
