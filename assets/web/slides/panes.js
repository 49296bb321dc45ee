/**
 * A button that saves the token view's panes as a slide's picture.
 *
 * A canvas cannot tint part of a word without breaking its shaping. So the panes are the Text view's own
 * elements and style, which reach the canvas inside an SVG image.
 */

import { counted, element } from "../dom.js";
import { savingButton } from "../download_button.js";
import { drawText } from "../view/draw_text.js";
import { unpack } from "../view/payload.js";
import { BODY, picture, SCALE } from "./frame.js";

/**
 * @typedef {import("../view/payload.js").Tokens} Tokens
 * @typedef {{ title: string, tokens: Tokens, body: HTMLElement }} Pane
 * @typedef {import("../download_button.js").Data & { file: string, headline: string, remark: string, panes: string }} Data
 */

const STYLES = ["../base.css", "../view/view.css", "../view/marks.css", "panes.css"];
const SIZES = [40, 34, 28, 24, 21, 18, 16, 14, 13];
/** For a text that is cut short in any case, where the panes are large. */
const EXCERPT_SIZE = 18;
/** What XML forbids. The view draws a label for each of these, and never the character. */
const FORBIDDEN = /[[\p{Cc}\ufffe\uffff]--[\t\n]]/gv;

/** @param {Pane} pane */
function drawPane({ title, tokens, body }) {
  const { count, standing, loss, basis } = tokens;
  const names = element("div", "model", element("bdi", "", title));
  if (basis) names.append(" ", element("span", "basis", basis));
  const figures = element("div", "figures", element("span", "count", element("b", "", count.toLocaleString("en")), count === 1 ? " token" : " tokens"));
  if (loss) figures.append(element("span", "tag loss", loss));
  if (standing) figures.append(element("span", standing === "shortest" ? "tag best" : "tag", standing));
  return element("div", "pane", element("div", "head", names, figures), body);
}

/**
 * Draw as much of the text as every pane has room for, as large as it can be. Returns where it ends.
 * @param {HTMLElement} board
 * @param {Pane[]} panes
 */
function fit(board, panes) {
  const { excerpt } = panes[0].tokens;
  const draw = (/** @type {number} */ end) => {
    for (const { tokens, body } of panes) body.replaceChildren(drawText(tokens, 0, end).element);
  };
  const fits = () => panes.every(({ body }) => body.scrollHeight <= body.clientHeight);
  draw(excerpt.end);
  for (const size of SIZES) {
    board.style.setProperty("--token-size", `${size}px`);
    if (fits()) return excerpt.end;
  }
  if (panes.length <= 2) board.style.setProperty("--token-size", `${EXCERPT_SIZE}px`);
  const ends = [0, ...excerpt.clusters(0, excerpt.end).map((cluster) => cluster.end)];
  let [low, high] = [0, ends.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    draw(ends[middle]);
    if (fits()) low = middle;
    else high = middle;
  }
  // Half a word would be shaped as a whole one.
  const end = ends.slice(Math.max(low - 20, 1), low + 1).findLast((at) => /\s/.test(excerpt.characters[at])) ?? ends[low];
  draw(end);
  return end;
}

/** @param {HTMLElement} board */
async function imageOf(board) {
  // The badges' images are properties of the document, which an SVG image cannot see.
  const { style } = document.documentElement;
  for (const name of Array.from(style).filter((name) => name.startsWith("--tokviz-badge"))) board.style.setProperty(name, style.getPropertyValue(name));
  const [, , width, height] = BODY;
  const markup = new XMLSerializer().serializeToString(board).replace(FORBIDDEN, "");
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width * SCALE}" height="${height * SCALE}" viewBox="0 0 ${width} ${height}">
    <foreignObject width="${width}" height="${height}">${markup}</foreignObject></svg>`;
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}` });
  await image.decode();
  return image;
}

/**
 * What the marks on the picture mean, since it has no legend to point at.
 * @param {HTMLElement} board
 */
function key(board) {
  const meanings = {
    ".cell": "Each tint is a token.",
    ".shared": "A number above a character is how many tokens share it.",
    ".unknown": "Wavy: unknown.",
    ".dropped": "Hatched: dropped.",
    ".changed": "Dotted: normalized.",
  };
  return Object.entries(meanings).flatMap(([mark, meaning]) => (board.querySelector(mark) ? [meaning] : [])).join(" ");
}

/** @param {Data} data */
async function drawn({ file, headline, remark, panes: packed }) {
  const heads = unpack(Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0))).panes;
  const panes = heads.map(({ title, tokens }) => ({ title, tokens: /** @type {Tokens} */ (tokens), body: element("div", "excerpt") }));
  const sheets = await Promise.all(STYLES.map(async (name) => (await fetch(new URL(name, import.meta.url))).text()));
  const board = element("div", "root picture", element("style", "", sheets.join("\n")), ...panes.map(drawPane));
  const columns = panes.length <= 3 ? panes.length : Math.ceil(panes.length / 2);
  Object.assign(board.style, { width: `${BODY[2]}px`, height: `${BODY[3]}px`, gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` });
  board.classList.toggle("crowded", panes.length > 4);

  // It is measured out of sight, and away from the page's theme.
  const stage = Object.assign(element("div"), { inert: true });
  stage.style.cssText = "all: initial; position: fixed; top: 0; visibility: hidden";
  stage.attachShadow({ mode: "open" }).append(board);
  document.body.append(stage);
  try {
    const [end, { length }] = [fit(board, panes), panes[0].tokens.excerpt];
    const shown = end < length ? `Shows the first ${end.toLocaleString("en")} of ${counted(length, "character")}; the counts are of the whole text.` : "";
    const image = await imageOf(board);
    const source = [`${shown} ${remark}`.trim(), key(board)].filter(Boolean);
    return { url: picture(headline, source, (pen) => pen.drawImage(image, ...BODY)), name: file };
  } finally {
    stage.remove();
  }
}

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function panesButton(root, send) {
  return savingButton(root, send, drawn);
}
