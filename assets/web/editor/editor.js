/** The text box. */

import { button, counted, element, listenWhileShown, setText } from "../dom.js";
import { answers, connect } from "../keystroke_socket.js";
import { keepKeys } from "../streamlit.js";
import { Draft } from "./draft.js";
import { applied, codePoints, difference, inText, shown } from "./edits.js";

/**
 * @typedef {import("./draft.js").Report & { label: string, lines: number, placeholder: string, limit: number,
 *   direct: boolean, at_pauses: boolean, stored: boolean, bare: boolean }} Data
 */

export const styles = ["editor/editor.css"];

/** A browser takes seconds to lay out a longer text in a box, so the box then shows only its start. */
const LONGEST_EDITABLE = 200_000;
const PREVIEW = 2_000;
const TOO_LONG = "all counted, but too long to edit here. Paste, or select all and type, to replace it.";
const NOT_KEPT = "The browser has no room to keep this text, so a reload would lose it.";
const TYPING = /^(insert(Text|LineBreak|CompositionText|FromComposition)|deleteCompositionText)$/;

/** @type {Map<string, Draft>} drafts outlive their boxes, which a page switch destroys */
const drafts = new Map();

/** @type {((redo: boolean) => void) | undefined} that of the box whose text last changed */
let undoLatest;

/**
 * `keyCode` is by the key's place on a layout that has no Latin letters, and by its letter on any other.
 * @param {KeyboardEvent} event
 * @param {(redo: boolean) => void} [undo]
 */
function onUndoKeys(event, undo) {
  const key = String.fromCharCode(event.keyCode);
  if (!undo || !(event.ctrlKey || event.metaKey) || event.altKey || !(key === "Z" || (key === "Y" && event.ctrlKey))) return;
  event.preventDefault();
  undo(key === "Y" || event.shiftKey);
}

// After an example or a file has replaced the text, the focus is on a button.
addEventListener("keydown", (event) => {
  const [target] = event.composedPath();
  if (!(target instanceof Element && target.matches("input, textarea"))) onUndoKeys(event, undoLatest);
});

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function editor(root, send) {
  const box = Object.assign(element("textarea"), { id: "box", spellcheck: false, dir: "auto" });
  for (const name of ["autocapitalize", "autocorrect", "autocomplete"]) box.setAttribute(name, "off");
  const label = Object.assign(element("label"), { htmlFor: "box" });
  const status = Object.assign(element("span", "status"), { role: "status" });
  const clear = button("Clear", () => change("", 0), "link");
  root.append(element("div", "bar", label, status, clear), box);

  /** @type {Draft} */
  let draft;
  let limit = 0;
  /** @type {import("./edits.js").Splice | null} a paste that the box is about to make */
  let pasted = null;
  /** @type {import("./history.js").State | null} the box as it was before the browser changed it */
  let beforeInput = null;
  /** Whether the draft has a letter that the box is about to get. */
  let isAhead = false;

  const isTooLong = () => draft.current.text.length > LONGEST_EDITABLE;
  const isAllSelected = () => box.selectionEnd - box.selectionStart === box.value.length;
  const state = () => ({ text: draft.current.text, start: box.selectionStart, end: box.selectionEnd });

  /** @param {string} [warning] */
  function show(warning = "") {
    const { text } = draft.current;
    const visible = shown(isTooLong() ? `${text.slice(0, PREVIEW).replace(/[\ud800-\udbff]$/, "")}…` : text);
    if (box.value !== visible) box.value = visible;
    const problem = warning || (draft.isSafe ? "" : NOT_KEPT);
    setText(status, problem || (isTooLong() ? `${counted(codePoints(text), "character")}: ${TOO_LONG}` : ""));
    status.classList.toggle("warning", Boolean(problem));
  }

  /**
   * @param {string} text
   * @param {number} caret
   * @param {import("./history.js").Run} [run]
   */
  function change(text, caret, run = "", before = state()) {
    if (text.length > limit && codePoints(text) > limit) {
      const [length, most] = [codePoints(text), limit].map((number) => number.toLocaleString("en"));
      return show(`That would make ${length} characters; the limit is ${most}. Paste a shorter part.`);
    }
    if (text !== before.text) draft.history.record(before, run, box.selectionEnd);
    if (!isAhead || text !== draft.current.text) draft.edit(text.toWellFormed(), caret);
    isAhead = false;
    show(text.isWellFormed() ? "" : "Half of a surrogate pair is not a character, so it became U+FFFD.");
    if (!box.matches(":focus")) box.focus();
    undoLatest = undo;
  }

  /** @param {boolean} redo */
  function undo(redo) {
    const wanted = root.isConnected && draft.history.step(state(), redo);
    if (!wanted) return;
    draft.edit(wanted.text, inText(wanted.text, wanted.end));
    show();
    box.setSelectionRange(wanted.start, wanted.end);
    box.focus();
  }

  /** @param {import("./draft.js").Report} report */
  function receive(report) {
    const before = state();
    if (!draft.receive(report)) {
      if (draft.current.text !== before.text) show();
      return;
    }
    draft.history.record(before);
    undoLatest = undo;
    const { start, end, insert } = difference(box.value, shown(draft.current.text));
    show();
    const caret = before.end < start ? before.end : Math.max(before.end - end, 0) + start + insert.length;
    if (box.matches(":focus")) box.setSelectionRange(caret, caret);
  }

  box.addEventListener("paste", (event) => {
    const insert = event.clipboardData?.getData("text/plain") ?? "";
    if (!insert) return;
    const splice = { start: box.selectionStart, end: box.selectionEnd, insert };
    if (isTooLong() || insert.length > PREVIEW || !event.isTrusted) {
      // Left to the browser, a long paste is inserted line by line, which takes seconds.
      event.preventDefault();
      const { text, caret } = isTooLong() ? { text: insert, caret: 0 } : applied(draft.current.text, splice);
      change(text, caret);
      const after = splice.start + shown(insert).length;
      box.setSelectionRange(after, after);
    } else {
      pasted = splice;
    }
  });

  // The box holds neither carriage returns nor the whole of a long text, so the clipboard is filled from the draft.
  for (const type of /** @type {const} */ (["copy", "cut"])) {
    box.addEventListener(type, (event) => {
      const { text, start, end } = state();
      if (start === end || !(isTooLong() || text.includes("\r"))) return;
      event.preventDefault();
      const [from, to] = isAllSelected() ? [0, text.length] : [inText(text, start), inText(text, end)];
      event.clipboardData?.setData("text/plain", text.slice(from, to));
      if (type === "copy" || (isTooLong() && !isAllSelected())) return;
      change(text.slice(0, from) + text.slice(to), from);
      box.setSelectionRange(start, start);
    });
  }
  box.addEventListener("dragstart", (event) => isTooLong() && event.preventDefault());

  box.addEventListener("beforeinput", (event) => {
    const isUndo = event.inputType.startsWith("history");
    if (isUndo || (isTooLong() && !isAllSelected())) event.preventDefault();
    if (isUndo) undo(event.inputType === "historyRedo");
    beforeInput = state();
    if (event.isTrusted && event.inputType === "insertText" && event.data) sendAhead(beforeInput, event.data);
  });

  /**
   * Send a typed letter before the browser lays the box out, so that the server works meanwhile.
   * @param {import("./history.js").State} before
   * @param {string} insert
   */
  function sendAhead(before, insert) {
    const { text, caret } = applied(before.text, { start: before.start, end: before.end, insert });
    if (isTooLong() || text.length > Math.min(limit, LONGEST_EDITABLE) || !insert.isWellFormed()) return;
    draft.edit(text, caret);
    isAhead = true;
    setTimeout(() => isAhead && change(before.text, inText(before.text, before.end), "", before)); // it never came
  }

  box.addEventListener("input", (event) => {
    const type = /** @type {InputEvent} */ (event).inputType ?? "";
    const run = TYPING.test(type) ? "typing" : type.startsWith("deleteContent") ? "deleting" : "";
    const { text } = isAhead && beforeInput ? beforeInput : draft.current;
    const before = beforeInput?.text === text ? beforeInput : state();
    let edit = isTooLong() ? { text: box.value, caret: 0 } : pasted && applied(text, pasted);
    [pasted, beforeInput] = [null, null];
    if (!edit || shown(edit.text) !== box.value) edit = applied(text, difference(shown(text), box.value, box.selectionEnd));
    change(edit.text, edit.caret, run, before);
  });

  box.addEventListener("keydown", (event) => onUndoKeys(event, undo));
  box.addEventListener("blur", () => {
    draft.history.endRun();
    draft.flush();
  });
  keepKeys(box);

  listenWhileShown(root, answers, "frame", ({ source }) => {
    if (source.name === draft.name) receive({ ...source, origin: "browser", text: null });
  });

  return {
    /** @param {Data} data */
    update(data) {
      const known = draft;
      draft = drafts.get(data.name) ?? new Draft(data.name, data.stored);
      drafts.set(data.name, draft);
      draft.send = (message) => {
        if (root.isConnected) send(message);
        return root.isConnected;
      };
      draft.direct = data.direct;
      draft.atPauses = data.at_pauses;
      if (data.direct) connect();
      limit = data.limit;
      label.textContent = data.label;
      root.classList.toggle("bare", data.bare);
      Object.assign(box, { rows: data.lines, placeholder: data.placeholder, ariaLabel: data.label });
      receive(data);
      if (draft !== known) show();
    },
  };
}
