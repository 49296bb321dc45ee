/** Moves between steps by keyboard and by the browser's Back, and clears the boxes of a lesson that was reset. */

import { keep } from "../storage.js";

/** @typedef {{ route: string[], at: string, arrows: boolean, forget: string[] }} Data */

/** @type {Record<string, number>} a presenter's clicker sends the page keys */
const MOVES = { ArrowRight: 1, ArrowLeft: -1, PageDown: 1, PageUp: -1 };
const PATIENCE_MS = 2000;
/** Not a list that is closed, such as the menu's after a choice. */
const USES_ARROWS = "input:not([aria-expanded=false]), textarea, [role=toolbar], [role=slider]";
/** A teacher who clicks one of these still expects the next arrow to move on. */
const USES_ARROWS_AFTER_TAB = `${USES_ARROWS}, [role=group][tabindex], [role=radiogroup]`;

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function keys(root, send) {
  /** @type {Data} */
  let drawn = { route: [], at: "", arrows: false, forget: [] };
  /** The step last asked for, which runs ahead when keys are pressed faster than steps are drawn. */
  let asked = { step: "", time: -Infinity };
  let tabbed = false;
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!root.isConnected) return listening.abort();
    tabbed ||= event.key === "Tab";
    const by = MOVES[event.key];
    if (!drawn.route.length || !by || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const takers = tabbed ? USES_ARROWS_AFTER_TAB : USES_ARROWS;
    const taken = event.composedPath().some((node) => node instanceof Element && node.matches(takers));
    if ((taken || !drawn.arrows) && event.key.startsWith("Arrow")) return;
    event.preventDefault();
    event.stopPropagation();
    const from = event.timeStamp - asked.time < PATIENCE_MS ? asked.step : drawn.at;
    asked = { step: drawn.route[drawn.route.indexOf(from) + by] ?? from, time: event.timeStamp };
    send({ step: asked.step });
  }
  addEventListener("keydown", onKey, options);
  addEventListener("pointerdown", () => { tabbed = false; }, options);
  addEventListener("popstate", ({ state }) => root.isConnected && state?.entry && send({ step: state.entry }), options);

  return {
    /** @param {Data} data */
    update(data) {
      drawn = data;
      if (drawn.at === asked.step) asked.time = -Infinity;
      for (const name of data.forget) keep(name, null);
    },
  };
}
