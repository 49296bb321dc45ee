/** A button that downloads a chart as a 16:9 image: its conclusion above, its sources below. */

import { element } from "./dom.js";
import { savingButton } from "./download_button.js";

/** @typedef {import("./download_button.js").Data & { file: string, chart: object, title: string, footer: string[] }} Slide */

const [WIDTH, HEIGHT, MARGIN, SCALE] = [1280, 720, 44, 1.5];
const FAMILY = "Helvetica, Arial, sans-serif";

/** @type {Promise<any> | undefined} */
let plotly;

/** The copy of Plotly that the Python package ships, fetched on first use. */
function loadPlotly() {
  plotly ??= new Promise((resolve, reject) => {
    const script = element("script");
    script.src = new URL("plotly/plotly.min.js", import.meta.url).href;
    script.onload = () => resolve(Reflect.get(window, "Plotly"));
    script.onerror = () => {
      plotly = undefined;
      reject(new Error("The chart's script did not load. Press again."));
    };
    document.head.append(script);
  });
  return plotly;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 */
function wrap(pen, text) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (pen.measureText(longer).width > WIDTH - 2 * MARGIN && lines.at(-1)) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}

/** @param {Slide} slide */
async function draw(slide) {
  const canvas = Object.assign(element("canvas"), { width: WIDTH * SCALE, height: HEIGHT * SCALE });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(SCALE, SCALE);
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  pen.textBaseline = "top";

  Object.assign(pen, { font: `bold 28px ${FAMILY}`, fillStyle: "#1b2430" });
  const heading = wrap(pen, slide.title);
  for (const [index, line] of heading.entries()) pen.fillText(line, MARGIN, 34 + index * 36, WIDTH - 2 * MARGIN);

  Object.assign(pen, { font: `13px ${FAMILY}`, fillStyle: "#505c6b" });
  const notes = slide.footer.flatMap((paragraph) => wrap(pen, paragraph));
  const bottom = HEIGHT - 24 - notes.length * 18;
  for (const [index, line] of notes.entries()) pen.fillText(line, MARGIN, bottom + index * 18, WIDTH - 2 * MARGIN);

  const top = 42 + heading.length * 36;
  const size = { width: WIDTH - 2 * MARGIN, height: bottom - top - 10 };
  const chart = new Image();
  chart.src = await (await loadPlotly()).toImage(slide.chart, { format: "png", scale: SCALE, ...size });
  await chart.decode();
  pen.drawImage(chart, MARGIN, top, size.width, size.height);
  return canvas.toDataURL("image/png");
}

/**
 * @param {HTMLElement} root
 * @param {import("./component.js").Send} send
 */
export default function slideButton(root, send) {
  return savingButton(root, send, async (/** @type {Slide} */ slide) => ({ url: await draw(slide), name: `${slide.file}.png` }));
}
