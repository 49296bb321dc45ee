/** Has the page drawn again when the room changes: `tokviz/ui/common/room_server.py` is the other half. */

import { read, write } from "../storage.js";
import { isConnected } from "../streamlit.js";

/**
 * @typedef {object} Data
 * @property {number} revision the room's, as the page shows it
 * @property {boolean} notes
 * @property {"unopened" | "open" | "closed" | null} state null for all but the presenter
 * @property {{ step: string, agenda: string }} plan
 */

const [RETRY_MS, PATIENCE_MS, RESUME_MS] = [1000, 3000, 2 * 60 * 60 * 1000];
/** A presenter's screen takes in the votes of this long at once. */
const GATHER_MS = 250;

/** @type {WebSocket | undefined} it outlives the page, so a learner who looks at another is still in the room */
let socket;
let heard = 0;
let onChange = () => {};

/** @param {boolean} notes */
function connect(notes) {
  const opened = new WebSocket(new URL(`../../room${notes ? "?notes" : ""}`, import.meta.url).href.replace(/^http/, "ws"));
  socket = opened;
  opened.addEventListener("message", ({ data }) => {
    heard = Number(data);
    onChange();
  });
  opened.addEventListener("close", () => setTimeout(() => socket === opened && connect(notes), RETRY_MS));
}

/** A socket that died while the phone slept, or was on another network, may never say so. */
function reconnect() {
  if (!socket || document.hidden) return;
  socket.close();
  connect(socket.url.endsWith("?notes"));
}
addEventListener("online", reconnect);
document.addEventListener("visibilitychange", reconnect);

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function room(root, send) {
  /** @type {Data} */
  let drawn;
  let timer = 0;
  let asked = 0;

  function ask() {
    timer = 0;
    if (heard <= drawn.revision || !root.isConnected) return;
    asked = heard;
    if (isConnected()) send({ revision: heard });
    timer = setTimeout(ask, PATIENCE_MS);
  }

  /** One request at a time: the answer to it will show all that has changed by then. */
  function catchUp() {
    if (!timer && heard > drawn.revision) timer = setTimeout(ask, drawn.state ? GATHER_MS : 0);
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
      drawn = data;
      onChange = catchUp;
      if (!socket) connect(data.notes);
      if (data.revision >= asked) {
        clearTimeout(timer);
        timer = 0;
      }
      catchUp();
      resume();
    },
  };
}
