/** The presenter's clock: the time since it was started, against the agenda. It never asks the server. */

import { button, element } from "../dom.js";
import { read, write } from "../storage.js";

export const styles = ["lessons/clock.css"];

/** @param {HTMLElement} root */
export default function clock(root) {
  const elapsed = Object.assign(element("b", "elapsed"), { role: "timer" });
  const [now, pace] = [element("span", "now"), element("p", "pace")];
  root.append(element("div", "face", elapsed, now, button("Restart the clock", restart)), pace);
  /** @type {{ from: number, to: number, total: number } | null} this part's minutes on the agenda */
  let planned = null;
  let started = Number(read("clock"));
  if (!started) restart();

  function restart() {
    started = Date.now();
    write("clock", String(started));
    tick();
  }

  function tick() {
    const seconds = Math.floor((Date.now() - started) / 1000);
    const minutes = Math.floor(seconds / 60);
    elapsed.textContent = `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
    now.textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
    if (!planned) return pace.replaceChildren();
    const { from, to, total } = planned;
    const standing = minutes >= to ? `${minutes - to + 1} min behind` : minutes < from ? `${from - minutes} min ahead` : "On time";
    pace.replaceChildren(element("b", "", `${standing}.`), ` This part is minutes ${from} to ${to} of ${total}.`);
  }
  const timer = setInterval(() => (root.isConnected ? tick() : clearInterval(timer)), 1000);

  return {
    /** @param {{ planned: typeof planned }} data */
    update(data) {
      ({ planned } = data);
      tick();
    },
  };
}
