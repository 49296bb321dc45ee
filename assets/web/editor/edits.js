/** Edits as splices, and the gap between a text and what a text box shows of it: a box turns CRLF into LF. */

/** @typedef {{ start: number, end: number, insert: string }} Splice */

/** @param {string} text */
export const shown = (text) => text.replace(/\r\n?/g, "\n");

/** @param {string} text */
export const codePoints = (text) => text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);

/** @param {number} unit */
const isTrail = (unit) => (unit & 0xfc00) === 0xdc00;

/**
 * The smallest splice from one text to another, in UTF-16 units, that splits no character.
 * @param {string} before
 * @param {string} after
 * @param {number} [caret] where the edit ends in `after`, which settles it among repeated characters
 * @returns {Splice}
 */
export function difference(before, after, caret = 0) {
  let tail = 0;
  const longestTail = Math.min(before.length, after.length - caret);
  while (tail < longestTail && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  if (tail && isTrail(after.charCodeAt(after.length - tail))) tail--;
  let start = 0;
  const longestHead = Math.min(before.length, after.length) - tail;
  while (start < longestHead && before[start] === after[start]) start++;
  if (start && isTrail(after.charCodeAt(start))) start--;
  return { start, end: before.length - tail, insert: after.slice(start, after.length - tail) };
}

/**
 * Where a place in the box is in the text.
 * @param {string} text
 * @param {number} place
 */
export function inText(text, place) {
  let offset = place;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

/**
 * Apply to the text a splice that was made in the box.
 * @param {string} text
 * @param {Splice} splice
 */
export function applied(text, { start, end, insert }) {
  const head = text.slice(0, inText(text, start)) + insert;
  return { text: head + text.slice(inText(text, end)), caret: head.length };
}

/**
 * Both changes of one text. Where they overlap, the user's own is the one that stands.
 * @param {string} base
 * @param {string} own
 * @param {string} other
 */
export function merged(base, own, other) {
  const [ours, theirs] = [difference(base, own), difference(base, other)];
  if (theirs.end > ours.start && ours.end > theirs.start) return own;
  const [first, second] = theirs.end <= ours.start ? [theirs, ours] : [ours, theirs];
  return base.slice(0, first.start) + first.insert + base.slice(first.end, second.start) + second.insert + base.slice(second.end);
}
