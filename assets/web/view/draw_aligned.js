/** The Aligned view: a row for each tokenizer over the same characters, so that their cuts line up. */

import { element, setChildren } from "../dom.js";
import { inVisualOrder, levelsOf, readsFromRight } from "./bidi.js";
import { cellsOf } from "./cells.js";
import { spelledOut } from "./clusters.js";
import { drawCell } from "./draw_text.js";

/**
 * @typedef {import("./cells.js").Cell} Cell
 *
 * @typedef {{ start: number, end: number, width: number, endsLine: boolean, text: string }} Stretch
 * @typedef {Stretch & { level: number, fromRight: boolean }} Column with its direction, and its paragraph's
 */

const ruler = /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d"));
const [LABEL_WIDTH, PADDING] = [92, 7];

/**
 * @param {import("./payload.js").Tokens[]} rows
 * @param {number} start
 * @param {number} end
 * @param {{ font: string, width: number }} frame what the rows are to fill
 * @param {import("./cells.js").Block} [old] a block of this view to draw over
 * @returns {import("./cells.js").Block}
 */
export function drawAligned(rows, start, end, frame, old) {
  ruler.font = frame.font;
  const { excerpt } = rows[0];
  const cellsByRow = rows.map((tokens) => cellsOf(tokens, start, end));
  const cutsByRow = cellsByRow.map((cells) => new Set(cells.map((cell) => cell.start)));
  const isAgreed = (/** @type {number} */ at) => cutsByRow.every((cuts) => cuts.has(at));
  const labels = rows.map(({ model, name }) => (rows.filter((other) => other.model === model).length > 1 ? name : model));
  const room = frame.width - LABEL_WIDTH - 32;
  const columns = directed(stretchesOf(excerpt.clusters(start, end), cellsByRow.flat(), room), isAgreed, excerpt);
  /** @type {Cell[]} */
  const cells = [];

  const grids = linesOf(columns, isAgreed, room).map((line) => {
    const ordered = inVisualOrder(line, line[0].fromRight);
    const grid = Object.assign(element("div", "line"), { dir: line[0].fromRight ? "rtl" : "ltr" });
    grid.style.gridTemplateColumns = [LABEL_WIDTH, ...ordered.map(({ width }) => width)].map((w) => `${w}px`).join(" ");
    for (const [row, rowCells] of cellsByRow.entries()) {
      grid.appendChild(element("bdi", "row-name", labels[row])).style.gridArea = `${row + 1} / 1`;
      for (const cell of rowCells) {
        const placed = place(cell, line, ordered);
        if (!placed) continue;
        const area = `${row + 1} / ${placed.from + 2} / auto / ${placed.to + 2}`;
        // Several tokens with no text may share one place.
        const last = /** @type {HTMLElement} */ (grid.lastChild);
        const slot = last.dataset.area === area ? last : grid.appendChild(element("div", "slot"));
        slot.dataset.area = slot.style.gridArea = area;
        slot.dir = ordered[placed.from].level % 2 ? "rtl" : "ltr";
        slot.append(drawCell(placed.cell));
        cells.push(placed.cell);
      }
    }
    return grid;
  });
  const block = old?.element ?? element("div", "aligned");
  setChildren(block, grids);
  const drawn = /** @type {NodeListOf<HTMLElement>} */ (block.querySelectorAll(".cell"));
  return { element: block, cells: cells.map((cell, index) => ({ ...cell, element: drawn[index] })) };
}

/**
 * A column for each stretch that no tokenizer cuts, and one of no characters where any inserts a token.
 * @param {import("./clusters.js").Cluster[]} clusters
 * @param {Cell[]} cells of all rows
 * @param {number} room
 */
function stretchesOf(clusters, cells, room) {
  const edges = new Set(cells.map((cell) => cell.start));
  const inserted = Map.groupBy(cells.filter((cell) => !cell.clusters.length), (cell) => cell.start);
  /** @type {Stretch[]} */
  const columns = [];
  const addInserted = (/** @type {number} */ at) => {
    const widths = [...Map.groupBy(inserted.get(at) ?? [], (cell) => cell.tokens).values()].map((row) =>
      row.reduce((sum, cell) => sum + 0.8 * measure(spelledOut(cell.tokens.token(cell.first).piece)) + 10, 0),
    );
    if (widths.length) columns.push({ start: at, end: at, width: Math.max(...widths), endsLine: false, text: "" });
  };
  for (const { text, start, end, mark, label } of clusters) {
    addInserted(start);
    const width = label ? 0.6 * measure(label) + 10 : measure(mark === "tab" || mark === "newline" ? "M" : text);
    const last = columns.at(-1);
    if (last?.text && !edges.has(start) && !last.endsLine && last.width + width < room) {
      Object.assign(last, { end, width: last.width + width, endsLine: mark === "newline", text: last.text + text });
    } else {
      columns.push({ start, end, width: Math.max(width, 6) + PADDING, endsLine: mark === "newline", text });
    }
  }
  addInserted(clusters.at(-1)?.end ?? 0);
  return columns;
}

/** @param {string} text */
const measure = (text) => ruler.measureText(text).width;

/**
 * Directions change only where every tokenizer cuts, so that each token's columns stay side by side.
 * @param {Stretch[]} stretches
 * @param {(at: number) => boolean} isAgreed
 * @param {import("./excerpt.js").Excerpt} excerpt
 * @returns {Column[]}
 */
function directed(stretches, isAgreed, excerpt) {
  /** @type {Stretch[][][]} */
  const paragraphs = [];
  for (const [index, stretch] of stretches.entries()) {
    const previous = stretches[index - 1];
    if (!previous || previous.endsLine) paragraphs.push([]);
    const parts = paragraphs[paragraphs.length - 1];
    if (!parts.length || (previous.text && isAgreed(stretch.start))) parts.push([]);
    parts[parts.length - 1].push(stretch);
  }
  return paragraphs.flatMap((parts) => {
    const [before, rest] = excerpt.paragraphAround(parts[0][0].start);
    const fromRight = readsFromRight(before + rest) ?? false;
    const afterRight = readsFromRight(Array.from(before).reverse().join("")) ?? fromRight;
    const levels = levelsOf(parts.map((part) => part.map(({ text }) => text).join("")), fromRight, afterRight);
    return parts.flatMap((part, at) => part.map((stretch) => ({ ...stretch, level: levels[at], fromRight })));
  });
}

/**
 * Wrap the columns, where possible at a place that every tokenizer cuts.
 * @param {Column[]} columns
 * @param {(at: number) => boolean} isAgreed
 * @param {number} room
 */
function linesOf(columns, isAgreed, room) {
  /** @type {Column[][]} */
  const lines = [];
  let [from, width, agreed] = [0, 0, 0];
  for (const [index, column] of columns.entries()) {
    if (isAgreed(column.start)) agreed = index;
    width += column.width;
    if (width > room && index > from) {
      const to = agreed > from ? agreed : index;
      lines.push(columns.slice(from, to));
      from = to;
      width = columns.slice(from, index + 1).reduce((sum, later) => sum + later.width, 0);
    }
    if (column.endsLine || index === columns.length - 1) {
      lines.push(columns.slice(from, index + 1));
      [from, width] = [index + 1, 0];
    }
  }
  return lines;
}

/**
 * The part of a cell that is on a line, and the columns that it spans there.
 * @param {Cell} cell
 * @param {Column[]} line
 * @param {Column[]} ordered the same, as they stand
 */
function place(cell, line, ordered) {
  if (cell.end < line[0].start || cell.start > line[line.length - 1].end) return null;
  /** @param {Column} column */
  const holds = (column) =>
    cell.clusters.length
      ? column.start < cell.end && column.end > cell.start
      : column.start === cell.start && column.end === cell.end;
  const [from, to] = [ordered.findIndex(holds), ordered.findLastIndex(holds) + 1];
  if (from < 0) return null;
  const outer = [ordered[from], ordered[to - 1]];
  const [start, end] = [Math.min(...outer.map((one) => one.start)), Math.max(...outer.map((one) => one.end))];
  const clusters = cell.clusters.filter((cluster) => cluster.start >= start && cluster.end <= end);
  return { from, to, cell: { ...cell, start, end, clusters } };
}
