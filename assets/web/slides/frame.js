/** What every slide's picture has: a headline above, and its source below. Lengths are in `tokviz/slides/layout.py`'s points. */

import { element } from "../dom.js";

/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {[left: number, top: number, width: number, height: number]} Box
 * @typedef {{ size: number, colour?: string, bold?: boolean, align?: CanvasTextAlign, width?: number }} Style
 */

export const [INK, SOFT, GRID] = ["#1b2430", "#505c6b", "#dfe4ea"];
export const FAMILY = "Helvetica, Arial, sans-serif";
export const SCALE = 2;
/** @type {Box[]} */
export const [HEADLINE, BODY, SOURCE] = [[36, 22, 888, 66], [36, 94, 888, 396], [36, 497, 888, 30]];
const [WIDTH, HEIGHT, LEADING] = [960, 540, 1.2];

/**
 * Lines of text, centred on a height.
 * @param {Pen} pen
 * @param {string[]} lines
 * @param {number} x
 * @param {number} middle
 * @param {Style} style
 */
export function write(pen, lines, x, middle, { size, colour = INK, bold = false, align = "left", width }) {
  Object.assign(pen, { font: `${bold ? "bold " : ""}${size}px ${FAMILY}`, fillStyle: colour, textAlign: align, textBaseline: "middle" });
  for (const [index, line] of lines.entries()) pen.fillText(line, x, middle + (index - (lines.length - 1) / 2) * size * LEADING, width);
}

/**
 * Lines end after spaces or, in scripts that have none, between words.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} width
 */
function wrap(pen, text, width) {
  const words = new Intl.Segmenter("en", { granularity: "word" });
  const fits = (/** @type {string} */ line) => pen.measureText(line.trimEnd()).width <= width;
  const parts = text.split(/(?<= )/).flatMap((part) => (fits(part) ? [part] : Array.from(words.segment(part), (one) => one.segment)));
  const lines = [""];
  for (const part of parts) {
    if (lines.at(-1) && !fits(lines.at(-1) + part)) lines.push(part);
    else lines[lines.length - 1] += part;
  }
  return lines.map((line) => line.trimEnd());
}

/**
 * @param {Pen} pen
 * @param {string} headline
 */
function writeHeadline(pen, headline) {
  const [left, top, width, height] = HEADLINE;
  const backwards = /^\P{L}*[\p{sc=Arab}\p{sc=Hebr}]/u.test(headline);
  for (let size = 26; ; size--) {
    pen.font = `bold ${size}px ${FAMILY}`;
    const lines = wrap(pen, headline, width);
    if (lines.length * size * LEADING > height && size > 12) continue;
    pen.direction = backwards ? "rtl" : "ltr";
    write(pen, lines, backwards ? left + width : left, top + height / 2, { size, bold: true, align: "start", width });
    pen.direction = "ltr";
    return;
  }
}

/**
 * A 1920 × 1080 PNG, as a data URL.
 * @param {string} headline
 * @param {string[]} source
 * @param {(pen: Pen) => void} drawBody
 */
export function picture(headline, source, drawBody) {
  const canvas = Object.assign(element("canvas"), { width: WIDTH * SCALE, height: HEIGHT * SCALE });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(SCALE, SCALE);
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  writeHeadline(pen, headline);
  const [left, top, width, height] = SOURCE;
  write(pen, source, left, top + height / 2, { size: 11, colour: SOFT, width });
  drawBody(pen);
  return canvas.toDataURL("image/png");
}
