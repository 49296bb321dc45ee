/** A table of findings, each with a button that shows its bytes and tokens. */

import { button, element } from "../dom.js";

/** @typedef {{ span: number[], kind: string, place: string, message: string, cost: string }} Row */

export const styles = ["unicode/findings.css"];

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function findings(root, send) {
  /** @param {Row} row */
  function line({ span, kind, place, message, cost }) {
    const link = button(place, () => send({ span }), "link");
    link.title = "Show its bytes and tokens";
    link.ariaLabel = `${place}: show its bytes and tokens`;
    const cells = [element("td", "", link), element("td", "message", message), element("td", "", cost)];
    return element("tr", "", element("th", "", kind), ...cells);
  }
  return {
    /** @param {{ header: string[], rows: Row[] }} data */
    update({ header, rows }) {
      const head = element("tr", "", ...header.map((title) => element("th", "", title)));
      root.replaceChildren(element("table", "", element("thead", "", head), element("tbody", "", ...rows.map(line))));
    },
  };
}
