/** Cells: runs of clusters that the same tokens cover. A cluster that several tokens share is a cell alone. */

/**
 * @typedef {import("./payload.js").Tokens} Tokens
 * @typedef {import("./clusters.js").Cluster} Cluster
 *
 * @typedef {object} Cell
 * @property {Tokens} tokens
 * @property {number} start
 * @property {number} end
 * @property {number} first the index of its first token
 * @property {number} count how many tokens it holds: 0 for dropped text
 * @property {Cluster[]} clusters none for a token with no source text
 * @property {boolean} [opensWord] whether a line of the Text view may wrap before its leading space
 *
 * @typedef {Cell & { element: HTMLElement }} DrawnCell
 * @typedef {{ element: HTMLElement, cells: DrawnCell[] }} Block
 */

/**
 * @param {Tokens} tokens
 * @param {number} start
 * @param {number} end
 */
export function cellsOf(tokens, start, end) {
  const { starts, ends, sent, excerpt } = tokens;
  /** @type {Cell[]} */
  const cells = [];
  let next = tokens.startingFrom(start);

  /** Tokens with no source text stand before the cluster at their place. */
  const addInserted = (/** @type {number} */ at) => {
    while (next < sent && ends[next] === at && starts[next] === at) {
      cells.push({ tokens, start: at, end: at, first: next++, count: 1, clusters: [] });
    }
  };

  for (const cluster of excerpt.clusters(start, end)) {
    addInserted(cluster.start);
    let first = next;
    while (first > 0 && ends[first - 1] > cluster.start) first--;
    while (next < sent && starts[next] < cluster.end) next++;
    const count = next - first;
    const last = cells.at(-1);
    const continues = last?.clusters.length && last.count === count && (!count || last.first === first);
    if (last && continues && count < 2) {
      last.end = cluster.end;
      last.clusters.push(cluster);
    } else {
      cells.push({ tokens, start: cluster.start, end: cluster.end, first, count, clusters: [cluster] });
    }
  }
  if (end === excerpt.length) addInserted(end);
  return cells;
}

/**
 * The span that a cell's tokens cover, which may reach beyond the cell.
 * @param {Cell} cell
 * @returns {[number, number]}
 */
export function spanOf({ tokens, start, end, first, count }) {
  return count ? [tokens.starts[first], Math.max(tokens.ends[first + count - 1], tokens.ends[first])] : [start, end];
}
