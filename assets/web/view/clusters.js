/** The units that are drawn whole: graphemes, with whatever is invisible set apart so that it can be marked. */

/**
 * @typedef {object} Cluster
 * @property {string} text
 * @property {number} start
 * @property {number} end
 * @property {string} mark a CSS class for what would not show by itself, or ""
 * @property {string} label
 */

const segmenter = new Intl.Segmenter("en", { granularity: "grapheme" });
const HIDDEN = "[\\p{Default_Ignorable_Code_Point}\\p{Cc}\\p{Zl}\\p{Zp}\\p{Noncharacter_Code_Point}\\ufff9-\\ufffc]";
const IS_HIDDEN = new RegExp(HIDDEN, "u");
/** As in `tokviz/unicode/characters.py`, but a character that is newer than the browser is left to the font. */
const TO_SPELL = new RegExp(`${HIDDEN}|[\\p{Zs}\\p{Cf}\\p{Co}\\u2800↵⇥]|⟨(?=(?:U\\+[\\dA-F]{4,6}|[A-Z]{2}[A-Z\\d]*)⟩)`, "gu");
const EMOJI = /^(?:\p{RGI_Emoji}|\p{Emoji}[\ufe0e\ufe0f]\u20e3?|(?:\p{Extended_Pictographic}[\p{EMod}\ufe0f]?\u200d)+\p{Extended_Pictographic})/v;
/** Scripts whose shaping a drawn label would interrupt. */
const SHAPED = /[\u0600-\u0dff\u1000-\u109f\u1780-\u18af]$/;

/** @type {Record<string, string>} */
const PLAIN_MARKS = { " ": "space", "\t": "tab", "\n": "newline" };
/** @type {Record<string, string>} */
const SIGNS = { " ": "·", "\t": "⇥", "\n": "↵" };
/** @type {Record<number, string>} */
const NAMES = {
  0: "NUL", 7: "BEL", 8: "BS", 11: "VT", 12: "FF", 13: "CR", 27: "ESC", 127: "DEL", 133: "NEL", 160: "NBSP",
  173: "SHY", 847: "CGJ", 1564: "ALM", 8203: "ZWSP", 8204: "ZWNJ", 8205: "ZWJ", 8206: "LRM", 8207: "RLM",
  8234: "LRE", 8235: "RLE", 8236: "PDF", 8237: "LRO", 8238: "RLO", 8239: "NNBSP", 8288: "WJ", 8294: "LRI",
  8295: "RLI", 8296: "FSI", 8297: "PDI", 65038: "VS15", 65039: "VS16", 65279: "BOM",
};

/** @param {string} character */
export function codePoint(character) {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** @param {string} character */
const nameOf = (character) => NAMES[character.codePointAt(0) ?? 0] ?? codePoint(character);

/**
 * A piece with every character visible: `·` for a space, `⟨ZWJ⟩` for a joiner.
 * @param {string} piece
 */
export function spelledOut(piece) {
  return piece.replace(TO_SPELL, (character) => SIGNS[character] ?? `⟨${nameOf(character)}⟩`);
}

/**
 * @param {string} text
 * @param {number} start its place in the whole text
 */
export function clustersOf(text, start) {
  /** @type {Cluster[]} */
  const clusters = [];
  let at = start;
  const add = (/** @type {string} */ part, mark = "", label = "") => {
    const end = at + (part.length === 1 ? 1 : Array.from(part).length);
    clusters.push({ text: part, start: at, end, mark, label });
    at = end;
  };
  const graphemes = /^[ -~\t\n]*$/.test(text) ? text : Array.from(segmenter.segment(text), (s) => s.segment);
  for (const grapheme of graphemes) {
    if (grapheme === "\r\n") {
      add("\r", "hidden control", "CR");
      add("\n", "newline");
    } else if (grapheme in PLAIN_MARKS) {
      add(grapheme, PLAIN_MARKS[grapheme]);
    } else if (!IS_HIDDEN.test(grapheme)) {
      add(grapheme, /^\p{Zs}/u.test(grapheme) ? "odd-space" : "");
    } else {
      const [visible, hidden] = apart(grapheme);
      if (visible) add(visible, IS_HIDDEN.test(visible) && !EMOJI.test(visible) ? "holds-hidden" : "");
      if (!hidden.length) continue;
      const label = hidden.length > 1 ? `${hidden.length} hidden` : nameOf(hidden[0]);
      // Joining stops at these anyway; at any other, a label's box would stop it, so a tick stands in.
      const breaks = /[\p{Cc}\u200c\u2028\u2029]/u.test(hidden[0]);
      const tick = !breaks && SHAPED.test(clusters.at(-1)?.text ?? "");
      add(hidden.join(""), tick ? "tick" : breaks && hidden[0] !== "\u200c" ? "hidden control" : "hidden", label);
    }
  }
  return clusters;
}

/**
 * A grapheme's visible part, and the invisible characters that trail it.
 * @param {string} grapheme
 * @returns {[string, string[]]}
 */
function apart(grapheme) {
  const emoji = grapheme.match(EMOJI)?.[0] ?? "";
  const rest = Array.from(grapheme.slice(emoji.length));
  const kept = rest.findLastIndex((character) => !IS_HIDDEN.test(character)) + 1;
  return [emoji + rest.slice(0, kept).join(""), rest.slice(kept)];
}
