/** Steps through a scene, forward and back or playing. Nothing here asks the server. */

import { button, element } from "../dom.js";
import { drawChip } from "../view/chip.js";
import { drawFigure } from "./figure.js";
import { scrollable } from "./strips.js";

export const styles = ["pipeline/chips.css", "pipeline/stepper.css", "pipeline/figure.css"];

/**
 * @typedef {(string | import("../view/chip.js").Chip)[]} Words
 * @typedef {{ words: Words, at: number | null, heading: string, table: Words[], chosen: number }} Step
 * @typedef {import("./figure.js").Picture & { name: string, focus: number, steps: Step[], opening: number, buttons: string[] }} Scene
 */

/** Playing takes about this long in all, within the bounds for one step. */
const PLAY_MS = 20_000;
const STEP_MS = { least: 400, most: 1600 };

/** @param {HTMLElement} root */
export default function stepper(root) {
  /** @type {{ scene: Scene, spelled: string, figure: ReturnType<typeof drawFigure> } | undefined} */
  let shown;
  let timer = 0;

  const slider = Object.assign(element("input"), { type: "range", min: "0", ariaLabel: "Step" });
  const position = element("span", "position");
  const back = button("", () => jump(slider.valueAsNumber - 1));
  const next = button("", () => jump(slider.valueAsNumber + 1));
  const play = button("Play", () => (timer ? pause() : start()), "button play");
  const enlarge = button("Full screen", () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()));
  const narration = Object.assign(element("p", "narration"), { ariaLive: "polite" });
  const stage = scrollable(element("div", "stage"), "Picture of this step");
  const aside = scrollable(element("div", "aside"), "Table of this step");
  const controls = element("div", "controls", back, play, next, slider, position, enlarge);
  root.append(element("div", "stepper", controls, narration, stage, aside));

  enlarge.hidden = !document.fullscreenEnabled;
  root.addEventListener("fullscreenchange", () => {
    enlarge.textContent = document.fullscreenElement ? "Close" : "Full screen";
  });
  slider.addEventListener("input", () => jump(slider.valueAsNumber));
  root.addEventListener("keydown", (event) => {
    // A presenter's clicker sends Page Up and Page Down.
    const move = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 }[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    jump(slider.valueAsNumber + move);
  });

  /** @param {number} wanted */
  function show(wanted) {
    if (!shown) return;
    const { steps, columns, backwards, focus } = shown.scene;
    slider.valueAsNumber = wanted;
    const index = slider.valueAsNumber;
    position.textContent = slider.ariaValueText = `${index + 1} of ${steps.length}`;
    back.ariaDisabled = String(index === 0);
    next.ariaDisabled = String(index === steps.length - 1);
    narration.replaceChildren(...drawWords(steps[index].words));
    aside.replaceChildren(...drawTable(steps[index]));
    shown.figure.show(index);
    const share = (steps[index].at ?? focus * columns) / columns;
    stage.scrollLeft = (backwards ? 1 - share : share) * stage.scrollWidth - stage.clientWidth / 2;
  }

  /** @param {number} index */
  function jump(index) {
    pause();
    show(index);
  }

  function pause() {
    clearInterval(timer);
    timer = 0;
    play.textContent = "Play";
  }

  function start() {
    if (!shown) return;
    const { steps, opening } = shown.scene;
    const answer = (opening + steps.length) % steps.length;
    show(slider.valueAsNumber >= answer ? 0 : slider.valueAsNumber + 1);
    play.textContent = "Pause";
    const pace = Math.min(Math.max(PLAY_MS / steps.length, STEP_MS.least), STEP_MS.most);
    timer = setInterval(() => {
      show(slider.valueAsNumber + 1);
      if (slider.valueAsNumber >= answer || !root.isConnected) pause();
    }, pace);
  }

  return {
    /** @param {Scene} scene */
    update(scene) {
      const spelled = JSON.stringify(scene);
      if (spelled === shown?.spelled) return; // a rerun must not lose the teacher's place
      shown = { scene, spelled, figure: drawFigure(scene) };
      aside.classList.toggle("reversed", scene.backwards);
      [back.textContent, next.textContent] = scene.buttons;
      root.dataset.trace = scene.name;
      stage.replaceChildren(shown.figure.element);
      slider.max = String(scene.steps.length - 1);
      jump((scene.opening + scene.steps.length) % scene.steps.length);
    },
  };
}

/**
 * Each row is some chips, and last a figure.
 * @param {Step} step
 */
function drawTable({ heading, table, chosen }) {
  if (!table.length) return [];
  const rows = table.map((words, at) => {
    const cells = [words.slice(0, -1), words.slice(-1)].map((part) => element("td", "", ...drawWords(part)));
    return element("tr", at === chosen ? "chosen" : "", ...cells);
  });
  return [element("table", "", element("caption", "", heading), element("tbody", "", ...rows))];
}

/** @param {Words} words */
function drawWords(words) {
  return words.map((word) => (typeof word === "string" ? word : drawChip(word)));
}
