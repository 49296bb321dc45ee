/** Draws a block's cells over those that it had, so that a keystroke touches only the cells that it changed. */

/**
 * @typedef {import("./cells.js").Cell} Cell
 * @typedef {import("./cells.js").Block} Block
 *
 * @typedef {object} Style how one view draws a cell
 * @property {(cell: Cell) => HTMLElement[]} draw the cell's own element is the last
 * @property {(old: Cell, cell: Cell) => boolean} isAlike whether the two are drawn the same, tints aside
 */

/**
 * @param {Block} block
 * @param {Cell[]} cells
 * @param {Style} style
 * @returns {Block}
 */
export function redraw({ element, cells: old }, cells, { draw, isAlike }) {
  const [most, growth] = [Math.min(old.length, cells.length), cells.length - old.length];
  let head = 0;
  while (head < most && isAlike(old[head], cells[head])) head++;
  let tail = cells.length;
  while (tail > head && tail - growth > head && isAlike(old[tail - growth - 1], cells[tail - 1])) tail--;

  const lastKept = old[head - 1]?.element;
  const next = () => (lastKept ? lastKept.nextSibling : element.firstChild);
  const firstKept = tail - growth > head ? old[tail - growth - 1].element.nextSibling : next();
  while (next() !== firstKept) next()?.remove();

  const drawn = cells.map((cell, index) => {
    if (index < head || index >= tail) return takeOver(old[index < head ? index : index - growth], cell);
    const parts = draw(cell);
    for (const part of parts) element.insertBefore(part, firstKept);
    return Object.assign(cell, { element: parts[parts.length - 1] });
  });
  return { element, cells: drawn };
}

/**
 * Tints go round in turn, so a token more or less changes all those after it. That needs no layout.
 * @param {import("./cells.js").DrawnCell} old
 * @param {Cell} cell
 */
function takeOver({ element, tokens, first, count }, cell) {
  if (count && tokens.tint(first) !== cell.tokens.tint(cell.first)) {
    element.classList.replace(`t${tokens.tint(first)}`, `t${cell.tokens.tint(cell.first)}`);
    element.classList.replace(`last${tokens.tint(first + count - 1)}`, `last${cell.tokens.tint(cell.first + count - 1)}`);
  }
  return Object.assign(cell, { element });
}
