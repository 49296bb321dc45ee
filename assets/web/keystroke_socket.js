/** The keystroke socket: `tokviz/ui/common/keystroke_socket.py` is the other half, and says why there is one. */

import { unpack } from "./view/payload.js";

/** Each answer is a `frame` event, for both the token view and the text box. */
export const answers = new EventTarget();

/** @type {WebSocket | undefined} */
let socket;

export function connect() {
  if (socket && socket.readyState <= WebSocket.OPEN) return;
  socket = new WebSocket(new URL("../direct", import.meta.url).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.addEventListener("message", ({ data }) => {
    answers.dispatchEvent(new CustomEvent("frame", { detail: unpack(new Uint8Array(data)) }));
  });
}

/**
 * Returns false if the socket is down.
 * @param {object} message
 */
export function sendKeystroke(message) {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(message));
  return true;
}
