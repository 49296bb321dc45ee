/**
 * What the tab keeps, which outlasts a reload: the texts, and with each entry of its history, whose they are.
 *
 * A link's text goes into a slot of its own, so that Back finds the user's own text where it was.
 */

/** @typedef {{ slots: Record<string, string>, session?: string, held?: string[] }} Visit */

/** Copies under different paths of one host, as on a JupyterHub, have the same storage. */
const PREFIX = `tokviz:1:${new URL("../..", import.meta.url).pathname.slice(1)}`;

/**
 * @param {string} key
 * @param {boolean} [lasting] for all of the browser's tabs, and after they have closed
 */
export function read(key, lasting = false) {
  try {
    return (lasting ? localStorage : sessionStorage).getItem(PREFIX + key);
  } catch {
    return null; // storage is switched off
  }
}

/**
 * @param {string} key
 * @param {string | null} value
 */
export function write(key, value, lasting = false) {
  try {
    const storage = lasting ? localStorage : sessionStorage;
    storage.removeItem(PREFIX + key); // so that a text that does not fit leaves no older one behind
    if (value !== null) storage.setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}

/** @type {Visit} a new entry goes on with the texts that the tab last showed */
export const visit = history.state?.tokviz ?? { slots: JSON.parse(read(":slots") ?? "{}") };

/** @param {string} [url] */
export function saveVisit(url) {
  history.replaceState({ ...history.state, tokviz: visit }, "", url);
  write(":slots", JSON.stringify(visit.slots));
}

/** @param {string} name */
const slot = (name) => name + (visit.slots[name] ?? "");

/** @param {string} name */
export const recall = (name) => read(slot(name));

/**
 * Returns false where storage is full or switched off.
 * @param {string} name
 * @param {string | null} value null drops what was kept
 */
export const keep = (name, value) => write(slot(name), value);

/** @param {string} name */
export function newSlot(name) {
  visit.slots[name] = `:${Date.now()}`;
  saveVisit();
}
