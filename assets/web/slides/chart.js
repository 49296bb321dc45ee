/** A button that saves a chart's slide as a picture. `drawing` in `tokviz/slides/layout.py` has placed its parts. */

import { savingButton } from "../download_button.js";
import { GRID, INK, picture, SOFT, write } from "./frame.js";

/**
 * @typedef {import("./frame.js").Pen} Pen
 * @typedef {import("./frame.js").Box} Box
 * @typedef {{ name: string, values: (number | null)[], labels: string[], colours: string[] }} Series
 * @typedef {{ series: Series[], totals: { value: number, label: string, low: number, high: number }[] }} Panel
 * @typedef {{ low: number, high: number, ticks: number[] }} Axis
 *
 * @typedef {object} Slide
 * @property {string} headline
 * @property {string[]} source
 * @property {{ kind: string, categories: string[], panels: Panel[], positions: number[], log: boolean }} chart
 * @property {{ plot: Box, has_names: boolean }[]} places
 * @property {[lines: string[], box: Box, size: number, bold: boolean, centred: boolean][]} texts
 * @property {number} size
 * @property {Axis} values
 * @property {Axis | null} positions
 * @property {{ values: string[], positions: string[] }} ticks
 * @property {Box | null} legend
 * @property {number} name_step
 * @property {number} filled
 * @property {Record<string, string>} inks
 */

const GAP = 5;

/** One panel. A point is given by how far it is `across` the categories, from 0 to 1, and by its value. */
class Plot {
  /**
   * @param {Pen} pen
   * @param {Slide} slide
   * @param {Box} box
   */
  constructor(pen, slide, box) {
    this.pen = pen;
    this.slide = slide;
    this.box = box;
    this.isRows = slide.chart.kind === "bars";
    this.slot = 1 / slide.chart.categories.length;
    this.base = slide.chart.log ? slide.values.low : 0;
  }

  /**
   * @param {number} across
   * @param {number} value
   * @returns {[number, number]}
   */
  point(across, value) {
    const [left, top, width, height] = this.box;
    const [low, high, at] = [this.slide.values.low, this.slide.values.high, value].map(this.slide.chart.log ? Math.log : Number);
    const along = (at - low) / (high - low);
    return this.isRows ? [left + along * width, top + across * height] : [left + across * width, top + (1 - along) * height];
  }

  /**
   * @param {[number, number][]} points
   * @param {string} colour
   */
  line(points, colour, width = 0.75, dashed = false) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    pen.setLineDash(dashed ? [9, 6] : []);
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    pen.stroke();
  }

  /**
   * Text beyond a point: after it along the values or, if `before`, on its other side.
   * @param {string} text
   * @param {[number, number]} point
   * @param {boolean} before
   * @param {Partial<import("./frame.js").Style>} [style]
   */
  label(text, [x, y], before, style = {}, sideways = this.isRows) {
    const [lines, size, sign] = [text.split("\n"), style.size ?? this.slide.size, before ? -1 : 1];
    if (sideways) write(this.pen, lines, x + sign * GAP, y, { size, align: before ? "right" : "left", ...style });
    else write(this.pen, lines, x, y - sign * (GAP + 0.6 * size * lines.length), { size, align: "center", ...style });
  }

  /** @param {boolean} hasNames */
  axes(hasNames) {
    const { values, positions, ticks, chart, size, name_step } = this.slide;
    const quiet = { size: Math.min(size, 13), colour: SOFT };
    for (const [index, tick] of values.ticks.entries()) {
      this.line([this.point(0, tick), this.point(1, tick)], GRID);
      this.label(ticks.values[index], this.point(this.isRows ? 1 : 0, tick), true, quiet, !this.isRows);
    }
    this.line([this.point(0, this.base), this.point(1, this.base)], SOFT);
    if (positions) {
      for (const [index, tick] of positions.ticks.entries()) this.label(ticks.positions[index], this.point(tick / positions.high, 0), true, quiet);
    } else if (hasNames) {
      for (const [index, name] of chart.categories.entries()) {
        if (index % name_step === 0) this.label(name, this.point((index + 0.5) * this.slot, values.low), true);
      }
    }
  }

  /**
   * @param {number} across its middle
   * @param {number} thickness
   * @param {number} from
   * @param {number} to
   * @param {string} colour
   */
  bar(across, thickness, from, to, colour) {
    const [[x, y], [right, bottom]] = [this.point(across - thickness / 2, from), this.point(across + thickness / 2, to)];
    Object.assign(this.pen, { fillStyle: colour, strokeStyle: "#ffffff", lineWidth: 0.5 });
    this.pen.fillRect(x, y, right - x, bottom - y);
    if (Math.abs(right - x) > 2 && Math.abs(bottom - y) > 2) this.pen.strokeRect(x, y, right - x, bottom - y);
  }

  /** @param {Panel} panel */
  clusters({ series }) {
    const thickness = (this.slot * this.slide.filled) / series.length;
    for (const [place, { values, labels, colours }] of series.entries()) {
      for (const [index, value] of values.entries()) {
        const across = (index + 0.5) * this.slot + (place - (series.length - 1) / 2) * thickness;
        if (value) this.bar(across, thickness, this.base, value, colours[index]);
        this.label(labels[index], this.point(across, value ?? this.base), (value ?? 0) < 0, { colour: value === null ? SOFT : INK });
      }
    }
  }

  /** @param {Panel} panel */
  stacks({ series, totals }) {
    const { filled, size, inks } = this.slide;
    for (const [index, { label, low, high }] of totals.entries()) {
      const across = (index + 0.5) * this.slot;
      let end = 0;
      for (const { values, labels, colours } of series) {
        const value = values[index] ?? 0;
        this.bar(across, this.slot * filled, end, end + value, colours[index]);
        write(this.pen, [labels[index]], ...this.point(across, end + value / 2), { size: size - 2, colour: inks[colours[index]], align: "center" });
        end += value;
      }
      if (low < high) this.line([this.point(across, low), this.point(across, high)], INK, 1.75);
      // Each is written with the other's lines blank, so that only the total itself is bold.
      const [total, ...more] = label.split("\n");
      this.label(total + "\n".repeat(more.length), this.point(across, high), false, { bold: series.length > 1 });
      this.label(["", ...more].join("\n"), this.point(across, high), false);
    }
  }

  /** @param {Panel} panel */
  lines({ series }) {
    const { chart, positions } = this.slide;
    for (const [place, { values, labels, colours }] of series.entries()) {
      const points = values.map((value, index) => this.point(chart.positions[index] / (positions?.high ?? 1), value ?? 0));
      this.line(points, colours[0], 2.5, place % 2 === 1);
      for (const [index, label] of labels.entries()) this.label(label, points[index], false);
    }
  }
}

/**
 * @param {Pen} pen
 * @param {Series[]} series
 * @param {Box} box
 */
function drawLegend(pen, series, [left, top, width]) {
  let [x, y] = [left, top + 10];
  for (const { name, colours } of series) {
    write(pen, [], 0, 0, { size: 13 }); // only to set the font
    const length = 16 + pen.measureText(name).width;
    if (x > left && x + length > left + width) [x, y] = [left, y + 20];
    pen.fillStyle = colours[0];
    pen.fillRect(x, y - 6, 11, 11);
    write(pen, [name], x + 16, y, { size: 13, width: width - 16 });
    x += length + 12;
  }
}

/**
 * @param {Pen} pen
 * @param {Slide} slide
 */
function drawChart(pen, slide) {
  for (const [lines, [left, top, width, height], size, bold, centred] of slide.texts) {
    const style = { size, bold, width, colour: bold ? INK : SOFT };
    write(pen, lines, centred ? left + width / 2 : left, top + height / 2, { ...style, align: centred ? "center" : "left" });
  }
  if (slide.legend) drawLegend(pen, slide.chart.panels[0].series, slide.legend);
  for (const [index, panel] of slide.chart.panels.entries()) {
    const plot = new Plot(pen, slide, slide.places[index].plot);
    plot.axes(slide.places[index].has_names);
    if (slide.chart.kind === "lines") plot.lines(panel);
    else if (panel.totals.length) plot.stacks(panel);
    else plot.clusters(panel);
  }
}

/** @param {import("../download_button.js").Data & { file: string, slide: Slide }} data */
async function drawn({ file, slide }) {
  return { url: picture(slide.headline, slide.source, (pen) => drawChart(pen, slide)), name: file };
}

/**
 * @param {HTMLElement} root
 * @param {import("../component.js").Send} send
 */
export default function chartButton(root, send) {
  return savingButton(root, send, drawn);
}
