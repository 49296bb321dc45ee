/** Writes the address bar, and keeps a visit going through a reload, Back or a dropped connection. */

import { saveVisit, visit } from "./storage.js";
import { closeSidebarOnChoice, onReconnect } from "./streamlit.js";

/**
 * A reload's first run reads this, and so has the user's uploads from the start. Only a cookie gets there in time.
 * It names no path, so that it goes to this app's folder alone.
 * @param {string} session
 */
function leave(session) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store is missing over plain HTTP
  document.cookie = `tokviz-left=${session}; max-age=${session ? 60 : 0}; samesite=strict`;
}

const PATIENCE_MS = 2000;
/** When Back or Forward was last pressed, until the page has caught up with it. */
let traversedAt = -Infinity;
addEventListener("popstate", () => { traversedAt = performance.now(); });

leave("");
addEventListener("pagehide", () => leave(visit.session ?? ""));
closeSidebarOnChoice();

/**
 * @param {HTMLElement} root
 * @param {import("./component.js").Send} send
 */
export default function address(root, send) {
  // A restarted server knows none of the page's fragments, and ignores them until the whole page has run.
  onReconnect(root, () => send({ reconnected: true }));
  let drawn = "";
  return {
    /** @param {{ query: string | null, session: string, continues: string, held: string[], entry: string }} data */
    update({ query, session, continues, held, entry }) {
      if (visit.session && ![session, continues].includes(visit.session)) send({ resume: visit.session, held: visit.held });
      else Object.assign(visit, { session, held });
      const [before, inHistory] = [drawn, history.state?.entry];
      drawn = entry;
      if (entry === inHistory) traversedAt = -Infinity;
      if (entry && before && inHistory && inHistory !== entry) {
        // This run began before the last Back or Forward. A new entry for it would drop those that lie ahead.
        if (entry === before || performance.now() - traversedAt < PATIENCE_MS) return;
        history.pushState({ entry }, "");
      } else if (entry !== (inHistory ?? "")) history.replaceState({ ...history.state, entry }, "");
      saveVisit(query === null ? undefined : location.pathname + (query ? `?${query}` : ""));
    },
  };
}
