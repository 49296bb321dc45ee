/** Has the page drawn again when the room changes: `tokviz/ui/common/room_server.py` is the other half. */

import { read, write } from "../storage.js";
import { isConnected } from "../streamlit.js";

/**
 * @typedef {object} Data
 * @property {number} revision the room's, as the page shows it
 * @property {boolean} in_room
 * @property {boolean} notes
 * @property {"unopened" | "open" | "closed" | null} state null for all but the presenter
 * @property {{ step: string, agenda: string }} plan
 */

const [RETRY_MS, PATIENCE_MS, RESUME_MS] = [1000, 3000, 2 * 60 * 60 * 1000];
/** The server repeats itself every ten seconds, so a socket that is silent for this long is dead. */
const SILENCE_MS = 25_000;
/** A presenter's screen takes in the votes of this long at once. */
const GATHER_MS = 250;
const MOST_UNANSWERED = 4;

/** @type {WebSocket | undefined} it outlives the page, so a learner who looks at another is still in the room */
let socket;
let watchdog = 0;
let heard = 0;
/** Whether the page has been drawn since the connection was last in doubt. */
let isSure = true;
let onChange = () => {};

/** @param {string} url */
function connect(url) {
  const opened = new WebSocket(url);
  socket = opened;
  reconnectIn(SILENCE_MS);
  opened.addEventListener("close", () => socket === opened && reconnectIn(RETRY_MS));
  opened.addEventListener("message", ({ data }) => {
    reconnectIn(SILENCE_MS);
    heard = Number(data);
    onChange();
  });
}

/** @param {number} milliseconds */
function reconnectIn(milliseconds) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    if (!socket) return;
    isSure = false;
    socket.close();
    connect(socket.url);
  }, milliseconds);
}

// A socket that died while the phone slept, or changed its network, may never say so.
addEventListener("online", () => reconnectIn(0));
document.addEventListener("visibilitychange", () => document.hidden || reconnectIn(0));

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function room(root, send) {
  /** @type {Data} */
  let drawn;
  let timer = 0;
  let unanswered = 0;

  const isBehind = () => root.isConnected && (heard > drawn.revision || (drawn.in_room && !isSure));

  function ask() {
    timer = 0;
    if (!isBehind()) return;
    timer = setTimeout(ask, PATIENCE_MS);
    if (!isConnected() || socket?.readyState !== WebSocket.OPEN) return;
    // Streamlit's own socket can be dead in the same way, and only a reload replaces it. That loses nothing.
    if (unanswered++ === MOST_UNANSWERED) location.reload();
    else send({ revision: heard });
  }

  /** One request at a time: the answer to it will show all that has changed by then. */
  function catchUp() {
    if (!timer && isBehind()) timer = setTimeout(ask, drawn.state ? GATHER_MS : 0);
  }

  /** The presenter's browser knows where the room was, and opens it there again on a restarted server. */
  function resume() {
    const last = JSON.parse(read("room", true) ?? "null");
    if (drawn.state === "open") write("room", JSON.stringify({ ...drawn.plan, time: Date.now() }), true);
    else if (drawn.state === "closed") write("room", null, true);
    else if (drawn.state && last && Date.now() - last.time < RESUME_MS) send({ resume: last });
  }

  return {
    /** @param {Data} data */
    update(data) {
      [drawn, onChange, isSure] = [data, catchUp, true];
      clearTimeout(timer);
      timer = unanswered = 0;
      if (!socket) connect(new URL(`../../room${data.notes ? "?notes" : ""}`, import.meta.url).href.replace(/^http/, "ws"));
      catchUp();
      resume();
    },
  };
}
