/** Draws the X-ray: lines of one column a byte, with graphemes, code points, bytes and each tokenizer's cuts. */

import { counted, element } from "../dom.js";
import { clustersOf, codePoint, spelledOut } from "../view/clusters.js";

/**
 * Places are in bytes from the excerpt's start, except `at`, which is in code points of the whole text.
 * @typedef {{ start: number, end: number, ids: (number | null)[], texts: string[], unknown: boolean }} Cell
 * @typedef {{ text: string, name: string, at: number, start: number, end: number, grapheme: number, width: number }} Point
 * @typedef {object} Excerpt
 * @property {number} start
 * @property {string[]} graphemes
 * @property {string[]} names
 * @property {number[][]} flagged
 * @property {number[] | null} chosen
 * @property {{ name: string, model: string, cells: Cell[] }[]} rows
 */

const LABEL_WIDTH = 80;
/** Pixels for a code point of one to four bytes: room for its number, and for each byte. */
const WIDTHS = [0, 32, 48, 69, 92];
const HEX = /^(?:[\dA-F]{2} )+[\dA-F]{2}$|^[89A-F][\dA-F]$/;
const encoder = new TextEncoder();

/**
 * @param {Excerpt} excerpt
 * @param {number} width in pixels
 */
export function drawStrip(excerpt, width) {
  return wrapped(pointsOf(excerpt), width - LABEL_WIDTH).map((points) => drawLine(excerpt, points));
}

/** @param {Excerpt} excerpt */
function pointsOf({ start, graphemes, names }) {
  /** @type {Point[]} */
  const points = [];
  graphemes.forEach((cluster, grapheme) => {
    for (const text of cluster) {
      const [first, size] = [points.at(-1)?.end ?? 0, encoder.encode(text).length];
      const place = { at: start + points.length, start: first, end: first + size };
      points.push({ text, name: names[points.length], ...place, grapheme, width: WIDTHS[size] });
    }
  });
  return points;
}

/**
 * Lines break before a space if one is near, else between graphemes, unless one is wider than a line.
 * @param {Point[]} points
 * @param {number} room
 */
function wrapped(points, room) {
  const widthOf = (/** @type {Point[]} */ some) => some.reduce((sum, point) => sum + point.width, 0);
  /** @type {Point[][]} */
  const lines = [[]];
  for (const grapheme of byGrapheme(points)) {
    for (const unit of widthOf(grapheme) > room ? grapheme.map((point) => [point]) : [grapheme]) {
      const line = lines[lines.length - 1];
      if (!line.length || widthOf(line) + widthOf(unit) <= room) {
        line.push(...unit);
        continue;
      }
      const space = [...line, unit[0]].findLastIndex((point) => point.text === " ");
      const near = space > 0 && widthOf([...line.slice(space), ...unit]) < room / 3;
      lines.push([...(near ? line.splice(space) : []), ...unit]);
    }
  }
  return lines.filter((line) => line.length);
}

/** @param {Point[]} points */
function byGrapheme(points) {
  return [...Map.groupBy(points, (point) => point.grapheme).values()];
}

/**
 * @param {Excerpt} excerpt
 * @param {Point[]} points
 */
function drawLine(excerpt, points) {
  const [first, last] = [points[0].start, points[points.length - 1].end];
  const line = element("div", "line");
  const columns = points.map(({ start, end, width }) => `repeat(${end - start}, ${width / (end - start)}px)`);
  line.style.gridTemplateColumns = `${LABEL_WIDTH}px ${columns.join(" ")}`;
  let row = 0;

  const addRow = (/** @type {string} */ title) => {
    const label = line.appendChild(element("span", "label", title));
    label.style.gridRow = `${++row}`;
    label.title = title;
  };
  /** @type {(part: HTMLElement, start: number, end: number, title?: string) => HTMLElement} */
  const put = (part, start, end, title = "") => {
    part.style.gridArea = `${row} / ${Math.max(start, first) - first + 2} / auto / ${Math.min(end, last) - first + 2}`;
    part.title = title;
    return line.appendChild(part);
  };
  const within = (/** @type {number[]} */ [start, end]) => points.filter(({ at }) => start <= at && at < end);

  addRow("grapheme");
  for (const parts of byGrapheme(points)) {
    const text = parts.map((point) => point.text).join("");
    put(drawGrapheme(text), parts[0].start, parts[parts.length - 1].end, parts.map(({ name }) => name).join("\n"));
  }
  addRow("code point");
  const flagged = new Set(excerpt.flagged.flatMap(within));
  for (const point of points) {
    const code = point.name.startsWith("byte") ? point.name : codePoint(point.text).slice(2);
    put(
      element("span", flagged.has(point) ? "point flagged" : "point", code),
      point.start,
      point.end,
      `${point.name}, at ${point.at}`,
    );
  }
  addRow("UTF-8");
  for (const { text, start } of points) {
    encoder.encode(text).forEach((byte, index) => {
      const hex = byte.toString(16).toUpperCase().padStart(2, "0");
      put(element("span", index ? "byte" : "byte leading", hex), start + index, start + index + 1);
    });
  }
  const edges = new Set([...points.map((point) => point.start), last]);
  for (const { name, model, cells } of excerpt.rows) {
    addRow(model);
    put(element("span", "gap"), first, last, "Reaches no token");
    cells.forEach((cell, index) => {
      if (cell.end <= first || cell.start >= last || cell.start === cell.end) return;
      const token = put(drawToken(cell, index), cell.start, cell.end, describe(cell));
      token.classList.toggle("from-before", cell.start < first);
      token.classList.toggle("goes-on", cell.end > last);
      token.classList.toggle("cut-inside", cell.start > first && !edges.has(cell.start));
      token.dataset.row = name;
    });
  }
  const chosen = within(excerpt.chosen ?? [0, 0]);
  if (chosen.length) {
    const frame = put(element("span", "chosen"), chosen[0].start, chosen[chosen.length - 1].end);
    frame.style.gridRow = `1 / ${row + 1}`;
  }
  return line;
}

/** @param {string} text */
function drawGrapheme(text) {
  const parts = clustersOf(text, 0).map(({ text: part, mark, label }) => {
    if (!mark || mark === "holds-hidden") return element("bdi", "", /^\p{M}/u.test(part) ? `◌${part}` : part);
    if (mark === "odd-space") return element("span", "unseen", "space");
    return label ? element("span", "unseen", label) : element("span", "blank", spelledOut(part));
  });
  return element("span", "grapheme", ...parts);
}

/**
 * @param {Cell} cell
 * @param {number} index
 */
function drawToken({ texts, unknown }, index) {
  const pieces = texts.map((text) =>
    element("bdi", HEX.test(text) ? "hex" : "", HEX.test(text) ? text : spelledOut(text)),
  );
  const count = texts.length > 1 ? [element("b", "", `${texts.length}×`)] : [];
  return element("span", unknown ? "token unknown" : `token t${index % 5}`, ...count, ...pieces);
}

/** @param {Cell} cell */
function describe({ ids, texts }) {
  const tokens = texts.map((text, index) => `${HEX.test(text) ? text : spelledOut(text)}${ids[index] === null ? "" : `  ID ${ids[index]}`}`);
  return [...(ids.length > 1 ? [`${counted(ids.length, "token")} share these bytes:`] : []), ...tokens].join("\n");
}
