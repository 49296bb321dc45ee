/** Draws a scene from `tokviz/ui/common/stepper.py`, and dresses its shapes for any step. */

import { element } from "../dom.js";
import { drawChip } from "../view/chip.js";

/**
 * @typedef {[number, string][]} Looks
 * @typedef {import("../view/chip.js").Chip & { start: number, end: number, row: number, looks: Looks }} Box
 * @typedef {{ columns: number, rows: number, backwards: boolean, boxes: Box[], lines: { path: string, looks: Looks }[] }} Picture
 */

const SVG = "http://www.w3.org/2000/svg";

/** @param {Picture} picture */
export function drawFigure({ columns, rows, backwards, boxes, lines }) {
  /** @type {[Element, string, Looks][]} */
  const shapes = [];
  const figure = element("div", backwards ? "figure backwards" : "figure");
  figure.style.setProperty("--columns", String(columns));
  figure.style.setProperty("--rows", String(rows));

  const drawing = figure.appendChild(document.createElementNS(SVG, "svg"));
  drawing.setAttribute("viewBox", `0 0 ${columns} ${rows}`);
  drawing.setAttribute("preserveAspectRatio", "none");
  drawing.ariaHidden = "true";
  for (const { path, looks } of lines) {
    const line = drawing.appendChild(document.createElementNS(SVG, "path"));
    line.setAttribute("d", path);
    shapes.push([line, "line", looks]);
  }
  for (const box of boxes) {
    const chip = drawChip(box);
    const slot = figure.appendChild(element("div", "slot", chip));
    slot.style.cssText = `--start: ${box.start}; --span: ${box.end - box.start}; --row: ${box.row}`;
    shapes.push([chip, "chip", box.looks]);
  }

  return {
    element: figure,
    /** @param {number} step */
    show(step) {
      for (const [shape, kind, looks] of shapes) {
        const classes = `${kind} ${looks.findLast(([from]) => from <= step)?.[1] ?? "gone"}`;
        if (shape.getAttribute("class") !== classes) shape.setAttribute("class", classes);
      }
    },
  };
}
