/** A table to type in: `grid` in `tokviz/ui/common/widgets.py` is the other half. Enter moves down a column. */

import { element } from "./dom.js";
import { keepKeys } from "./streamlit.js";

/**
 * @typedef {string | number | null} Value
 * @typedef {{ key: string, label: string, least: number, most: number | null, whole: boolean, options: string[] }} Column
 * @typedef {{ label: string, columns: Column[], rows: [string, Value[]][], placeholder: string, done: number }} Data
 * @typedef {[serial: number, row: string, column: string, value: Value]} Edit
 * @typedef {HTMLInputElement | HTMLSelectElement} Field
 */

export const styles = ["grid.css"];

const RESEND_MS = 3000;
const NUMBER = /^\$?\s*((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)?(?:\.\d*)?(?:e[+-]?\d+)?)\s*%?$/i;

/** @param {Value} value */
const spelled = (value) => (typeof value === "number" ? value.toLocaleString("en", { maximumSignificantDigits: 12 }) : (value ?? ""));

/**
 * A number, null for an empty field, or NaN.
 * @param {string} entry
 * @param {Column} column
 */
function parsed(entry, { least, most, whole }) {
  if (!entry.trim()) return null;
  const value = Number(NUMBER.exec(entry.trim())?.[1].replaceAll(",", "") || Number.NaN);
  return value >= least && value <= (most ?? 0) && (!whole || Number.isInteger(value)) ? value : Number.NaN;
}

/**
 * @param {HTMLElement} root
 * @param {import("./component.js").Send} send
 */
export default function grid(root, send) {
  const [head, body] = [element("tr"), element("tbody")];
  const table = element("table", "", element("thead", "", head), body);
  const problem = Object.assign(element("p", "complaint"), { role: "alert" });
  root.append(element("div", "scroller", table), problem);
  keepKeys(table);

  /** @type {Map<string, HTMLTableRowElement>} */
  let lines = new Map();
  /** @type {Edit[]} those that the server has not answered */
  let pending = [];
  /** @type {WeakSet<Field>} typed in, and not yet entered or not acceptable */
  const unsent = new WeakSet();
  let [serial, timer] = [0, 0];

  function transmit() {
    clearTimeout(timer);
    if (!pending.length || !root.isConnected) return;
    send({ edits: pending });
    timer = setTimeout(transmit, RESEND_MS);
  }

  /**
   * @param {Field} field
   * @param {string} row
   * @param {Column} column
   */
  function enter(field, row, column) {
    if (!unsent.has(field)) return true;
    const value = column.options.length ? field.value : parsed(field.value, column);
    const range = `${column.whole ? "a whole number" : "a number"} from ${spelled(column.least)} to ${spelled(column.most)}`;
    field.ariaInvalid = String(Number.isNaN(value));
    field.title = Number.isNaN(value) ? `${field.ariaLabel} must be ${range}, with a point for any decimals.` : "";
    problem.textContent = body.querySelector("[aria-invalid=true]")?.getAttribute("title") ?? "";
    if (Number.isNaN(value)) return false;
    unsent.delete(field);
    serial = Math.max(serial + 1, Date.now());
    pending.push([serial, row, column.key, value]);
    transmit();
    return true;
  }

  /**
   * @param {string} row
   * @param {Column} column
   * @param {number} place
   */
  function cell(row, column, place) {
    if (!place) return Object.assign(element("th"), { scope: "row" });
    if (column.most === null && !column.options.length) return element("td");
    /** @type {Field} */
    const field = column.options.length ? element("select") : Object.assign(element("input"), { inputMode: "decimal" });
    const made = element("td", "field", field);
    field.addEventListener("input", () => unsent.add(field));
    for (const type of ["change", "blur"]) field.addEventListener(type, () => enter(field, row, column));
    if (field instanceof HTMLInputElement) {
      field.addEventListener("focus", () => field.select());
      field.addEventListener("keydown", ({ key, shiftKey }) => {
        if (!["Enter", "ArrowDown", "ArrowUp"].includes(key) || !enter(field, row, column)) return;
        const line = made.parentElement?.[key === "ArrowUp" || shiftKey ? "previousElementSibling" : "nextElementSibling"];
        line?.children[place].querySelector("input")?.focus();
      });
    }
    return made;
  }

  /**
   * @param {Field} field
   * @param {Column} column
   * @param {Value} value
   */
  function show(field, column, value) {
    if (field instanceof HTMLSelectElement && [...field.options].map(({ text }) => text).join() !== column.options.join()) {
      field.replaceChildren(...column.options.map((option) => new Option(option)));
    }
    if (field.value === spelled(value)) return;
    field.value = spelled(value);
    if (field instanceof HTMLInputElement && field.matches(":focus")) field.select();
  }

  return {
    /** @param {Data} data */
    update({ label, columns, rows, placeholder, done }) {
      pending = pending.filter(([number]) => number > done);
      serial = Math.max(serial, done);
      table.ariaLabel = label;
      head.replaceChildren(...columns.map((column) => element("th", column.most === null ? "" : "number", column.label)));
      lines = new Map(rows.map(([row]) => [row, lines.get(row) ?? element("tr", "", ...columns.map((...at) => cell(row, at[0], at[1])))]));
      const wanted = [...lines.values()];
      for (const line of [...body.rows].filter((line) => !wanted.includes(line))) line.remove();
      for (const [index, [row, values]] of rows.entries()) {
        const line = wanted[index];
        if (body.rows[index] !== line) body.insertBefore(line, body.rows[index]);
        for (const [place, column] of columns.entries()) {
          const field = /** @type {Field | null} */ (line.cells[place].firstElementChild);
          if (!field) line.cells[place].textContent = spelled(values[place]);
          else {
            field.ariaLabel = `${column.label}, ${values[0]}`;
            field.setAttribute("placeholder", placeholder);
            const newer = unsent.has(field) || pending.some((edit) => edit[1] === row && edit[2] === column.key);
            if (!newer) show(field, column, values[place]);
          }
        }
      }
    },
  };
}
