/**
 * The order in which the parts of a line stand, where scripts of both directions meet.
 *
 * It is the core of Unicode's bidirectional algorithm, for parts that must each stay in one piece. A part has
 * a level, which is odd if it reads from the right. Direction controls are drawn as labels, and not obeyed.
 */

export const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/**
 * By its first letter. Undefined if it has none.
 * @param {string} text
 */
export function readsFromRight(text) {
  const letter = text.match(/\p{L}/u)?.[0];
  return letter === undefined ? undefined : RIGHT_TO_LEFT.test(letter);
}

/**
 * @param {string[]} parts of one paragraph
 * @param {boolean} fromRight the paragraph's own direction
 * @param {boolean} afterRight that of the last letter before these parts
 */
export function levelsOf(parts, fromRight, afterRight) {
  const hasDigit = (/** @type {number} */ at) => /\p{Nd}/u.test(parts[at] ?? "");
  const isNumber = (/** @type {number} */ at) =>
    hasDigit(at) || (hasDigit(at - 1) && (parts[at] === "%" || (/^[.,:/٫٬]$/.test(parts[at]) && hasDigit(at + 1))));
  const letters = parts.map(readsFromRight);
  let last = afterRight;
  // A number takes the side of the letters before it, though its own digits run from the left.
  const sides = letters.map((side, at) => {
    last = side ?? last;
    return side ?? (isNumber(at) ? last : undefined);
  });
  return sides.map((side, at) => {
    if (side !== undefined) return side && letters[at] ? 1 : side || fromRight ? 2 : 0;
    const before = sides.slice(0, at).findLast((other) => other !== undefined) ?? afterRight;
    const after = sides.slice(at).find((other) => other !== undefined) ?? fromRight;
    return before !== after ? Number(fromRight) : before ? 1 : fromRight ? 2 : 0;
  });
}

/**
 * From the edge at which the paragraph starts.
 * @template {{ level: number }} Part
 * @param {Part[]} line
 * @param {boolean} fromRight
 */
export function inVisualOrder(line, fromRight) {
  const ordered = [...line];
  for (let level = 2; level > Number(fromRight); level--) {
    for (let start = 0, end = 0; start < ordered.length; start = ++end) {
      while (ordered[end]?.level >= level) end++;
      ordered.splice(start, end - start, ...ordered.slice(start, end).reverse());
    }
  }
  return ordered;
}
