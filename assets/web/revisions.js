/** The newest revision of each text box, by which a token view knows that its counts are behind. */

/** @typedef {{ name: string, session: string, revision: string, serial: number }} Stamp */

/** @type {Map<string, string>} */
const newest = new Map();
export const revisions = new EventTarget();

/**
 * @param {string} name
 * @param {string} revision
 */
export function announce(name, revision) {
  newest.set(name, revision);
  revisions.dispatchEvent(new Event("change"));
}

/**
 * Whether an answer has been overtaken: Streamlit and the keystroke socket each keep their own order.
 * @param {Stamp} answer
 * @param {Stamp | undefined} last
 */
export function isOvertaken(answer, last) {
  return answer.session === last?.session && answer.name === last.name && answer.serial < last.serial;
}

/** @param {Stamp} source */
export function isCurrent({ name, revision }) {
  return (newest.get(name) ?? revision) === revision;
}
