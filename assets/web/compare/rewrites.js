/** The table of rewrites, of which one is chosen. */

import { element } from "../dom.js";

export const styles = ["compare/rewrites.css"];

/** @typedef {{ header: string[], rows: { name?: string, title: string, cells: string[] }[], chosen: string }} Data */

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function rewrites(root, send) {
  let drawn = "";

  /** @param {Data["rows"][number]} row */
  function drawRow({ name, title, cells }) {
    const heading = Object.assign(element("th"), { scope: "row" });
    const row = element("tr", "", heading, ...cells.map((cell) => element("td", "", cell)));
    const radio = Object.assign(element("input"), { type: "radio", name: "rewrite", value: name });
    heading.append(name ? element("label", "", radio, title) : title);
    radio.addEventListener("change", () => send({ name }));
    row.addEventListener("click", ({ target }) => target instanceof HTMLTableCellElement && name && radio.click());
    return row;
  }

  return {
    /** @param {Data} data */
    update({ header, rows, chosen }) {
      // Drawn again only when the figures change, so that the keyboard keeps its place.
      if (drawn !== JSON.stringify([header, rows])) {
        drawn = JSON.stringify([header, rows]);
        const heads = header.map((title) => Object.assign(element("th", "", title), { scope: "col" }));
        const body = element("tbody", "", ...rows.map(drawRow));
        root.replaceChildren(element("table", "", element("thead", "", element("tr", "", ...heads)), body));
      }
      for (const radio of root.querySelectorAll("input")) radio.checked = radio.value === chosen;
    },
  };
}
