/**
 * Keeps one text in step with the server: `tokviz/ui/common/text_box.py` is the other half.
 *
 * Each edit goes at once, as a splice of the last agreed revision, with one in flight at a time.
 * The text is also kept in the tab's own storage, so that a reload or a restarted server loses nothing.
 */

import { sendKeystroke } from "../keystroke_socket.js";
import { announce, isOvertaken } from "../revisions.js";
import { keep, newSlot, recall } from "../storage.js";
import { codePoints, difference, merged } from "./edits.js";
import { History } from "./history.js";

/**
 * @typedef {{ revision: string, text: string }} Version
 * @typedef {import("../revisions.js").Stamp & { origin: string, text: string | null, epoch?: string, seen?: string }} Report
 */

const [RESEND_MS, PAUSE_MS] = [1500, 300];
/** The server repeats a text of its own at every run until the browser takes it over. */
const TAKE_OVER_LENGTH = 10_000;

const newRevision = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export class Draft {
  /** @type {Version} */
  current = { revision: "", text: "" };
  history = new History();
  /** @type {(message: object) => boolean} returns false once the box has left the page */
  send = () => false;
  /** Whether edits may take the keystroke socket. */
  direct = false;
  /** Whether edits wait for a pause in the typing. */
  atPauses = false;
  /** False while the tab's storage has no room for the text. */
  isSafe = true;
  #agreed = this.current;
  /** @type {Version[]} */
  #inFlight = [];
  /** @type {Version | undefined} */
  #flushed;
  #epoch = "";
  #caret = 0;
  /** @type {Report | undefined} */
  #last;
  #timer = 0;
  #pause = 0;

  /**
   * @param {string} name
   * @param {boolean} stored false for a part of another box's text
   */
  constructor(name, stored) {
    this.name = name;
    this.stored = stored;
  }

  /**
   * @param {string} text
   * @param {number} caret
   */
  edit(text, caret) {
    this.#caret = caret;
    this.current = { revision: newRevision(), text };
    this.#sendNext(); // first, so that the server works while the browser does the rest
    this.#become(this.current);
  }

  #sendNext() {
    const send = () => !this.#inFlight.length && this.current !== this.#agreed && this.#transmit(this.current);
    clearTimeout(this.#pause);
    if (this.atPauses) this.#pause = setTimeout(send, PAUSE_MS);
    else send();
  }

  /** Send what the server may lack through Streamlit, so that it arrives before whatever the user presses next. */
  flush() {
    if (this.current === this.#agreed || this.current === this.#flushed) return;
    this.#flushed = this.current;
    this.#transmit(this.current, false, true);
  }

  /**
   * Returns whether the server's text has replaced one that was on show.
   * @param {Report} report what the server holds
   */
  receive(report) {
    if (isOvertaken(report, this.#last)) return false;
    const { session, revision, origin, text } = report;
    const [isFirst, isNewSession] = [!this.#last, session !== this.#last?.session];
    this.#last = report;
    const answered = this.#inFlight.findIndex((version) => version.revision === revision);
    if (answered >= 0) {
      [this.#agreed, ...this.#inFlight] = this.#inFlight.slice(answered);
      this.#sendNext();
    } else if (revision === this.#agreed.revision) {
      if (this.#inFlight.length) this.#expect();
    } else if (text === null) {
      this.send({ resend: newRevision() });
    } else {
      const before = this.current.text;
      const own = isFirst ? this.#openingText(origin) : isNewSession && origin !== "server" ? before : this.#withUnseen(report);
      this.#epoch = report.epoch ?? "";
      [this.#agreed, this.#inFlight] = [{ revision, text }, []];
      this.#become(this.#agreed, origin !== "default");
      if ((own !== null && own !== text) || text.length > TAKE_OVER_LENGTH) this.edit(own ?? text, own ? this.#caret : 0);
      return !isFirst && this.current.text !== before;
    }
    return false;
  }

  /**
   * The server's new text with whatever was typed after the server made it, if anything was.
   * @param {Report} report
   */
  #withUnseen({ text, seen }) {
    const base = this.#inFlight.find(({ revision }) => revision === seen) ?? this.#agreed;
    return base === this.current ? null : merged(base.text, this.current.text, text ?? "");
  }

  /**
   * What the tab has kept, where that should win over the text of a session that has only just begun.
   * @param {string} origin
   */
  #openingText(origin) {
    if (origin === "link") newSlot(this.name);
    return origin === "default" ? recall(this.name) : null;
  }

  /** @param {Version} version */
  #become(version, own = true) {
    this.current = version;
    announce(this.name, version.revision);
    if (own && this.stored) this.isSafe = keep(this.name, version.text);
  }

  /**
   * @param {Version} version
   * @param {boolean} [direct]
   * @param {boolean} [whole] the text itself, which needs no agreed revision
   */
  #transmit(version, direct = this.direct, whole = false) {
    const before = whole ? "" : this.#agreed.text;
    const { start, end, insert } = difference(before, version.text);
    const from = codePoints(before.slice(0, start));
    if (!this.#inFlight.includes(version)) this.#inFlight.push(version);
    const edit = {
      base: whole ? null : this.#agreed.revision,
      epoch: this.#epoch,
      revision: version.revision,
      start: from,
      end: from + codePoints(before.slice(start, end)),
      insert,
      caret: codePoints(version.text.slice(0, this.#caret)),
    };
    const sent = direct && sendKeystroke({ session: this.#last?.session, name: this.name, edit });
    if (sent || this.send(edit)) this.#expect();
  }

  /** Send the newest version in flight again, through Streamlit, if no answer comes, as after a dropped connection. */
  #expect() {
    clearTimeout(this.#timer);
    const version = this.#inFlight[this.#inFlight.length - 1];
    const patience = RESEND_MS + version.text.length / 100;
    this.#timer = setTimeout(() => this.#inFlight.includes(version) && this.#transmit(version, false), patience);
  }
}
