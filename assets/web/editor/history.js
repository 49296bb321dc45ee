/** Undo and redo. The browser's own forgets whenever a script sets the text, and knows nothing of carriage returns. */

/**
 * @typedef {{ text: string, start: number, end: number }} State a text, and the selection in its box
 * @typedef {"typing" | "deleting" | ""} Run
 */

const MOST_STEPS = 500;
const MOST_CHARACTERS = 20_000_000;

export class History {
  /** @type {State[]} */
  #past = [];
  /** @type {State[]} */
  #future = [];
  /** @type {{ kind: Run, caret: number }} */
  #run = { kind: "", caret: 0 };

  /**
   * Note a change. Typing or deleting that goes on from where the last of its kind ended is one step with it.
   * @param {State} before
   * @param {Run} [kind]
   * @param {number} [caret] where the change ends
   */
  record(before, kind = "", caret = 0) {
    const goesOn = kind && kind === this.#run.kind && before.start === this.#run.caret && before.end === before.start;
    this.#run = { kind, caret };
    this.#future = [];
    if (goesOn) return;
    this.#past.push(before);
    const size = () => this.#past.reduce((sum, { text }) => sum + text.length, 0);
    while (this.#past.length > MOST_STEPS || size() > MOST_CHARACTERS) this.#past.shift();
  }

  endRun() {
    this.#run.kind = "";
  }

  /**
   * The state to go to, if there is one.
   * @param {State} now
   * @param {boolean} redo
   */
  step(now, redo) {
    const [from, to] = redo ? [this.#future, this.#past] : [this.#past, this.#future];
    this.endRun();
    if (from.length) to.push(now);
    return from.pop();
  }
}
