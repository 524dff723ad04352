/** @import {Scene} from "./paint.js" */
/** @import {Line, Panel} from "./types.js" */
import { element, fill } from "./dom.js";
import { formatNumber, shortPath } from "./format.js";
import { tinted } from "./theme.js";
import { view } from "./view.js";

/** The names, values and means under a chart. */
export class Legend {
  #entries = element("ul", { class: "legend" });
  #position = element("span", { class: "position name" });
  #means = element("ul", { class: "means" });
  element = element("div", {}, element("div", { class: "foot" }, this.#entries, this.#position), this.#means);

  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
  }

  /**
   * Shows the values at the cursor, or else the latest.
   * @param {Scene} scene
   * @param {{values: string[], position: string}} [cursor]
   */
  show({ chart, colors, stats, x, y }, cursor) {
    const { axis, axis_unit: unit, residual } = this.panel;
    const entries = chart.lines.map((line, i) => {
      const last = Number.isFinite(Number(line.last)) ? formatNumber(Number(line.last), y.digits) : line.last;
      return element(
        "li",
        {},
        tinted(element("span", { class: "swatch" }), colors[i]),
        element("span", { class: "name" }, this.#nameOf(line)),
        element("span", { class: "value" }, cursor?.values[i] ?? last),
      );
    });
    fill(this.#entries, ...entries);
    fill(this.#position, axis, cursor && ` = ${cursor.position}`, unit && (cursor ? ` ${unit}` : ` (${unit})`));

    const means = chart.lines.map((line, i) => {
      const figures = stats[i];
      let text = figures ? `no mean: ${figures.text}` : "";
      if (typeof figures?.mean === "number") {
        const from = figures.transient_end === null ? "" : `, from ${formatNumber(figures.transient_end, x.digits)} ${unit}`;
        text = `mean ${figures.text}${from}`;
      }
      return element("li", { class: "name", title: text }, chart.lines.length > 1 && `${this.#nameOf(line)}: `, text);
    });
    fill(this.#means, ...(residual ? [] : means));
  }

  /**
   * An overlaid run may measure in other units or along another axis: say so.
   * @param {Line} line
   */
  #nameOf(line) {
    const { channels, unit, axis } = this.panel;
    if (view.runs.length === 1) return line.label;
    return [
      shortPath(line.run, view.runs),
      channels.length > 1 && line.label,
      unit && line.unit !== unit && `(in ${line.unit || "no unit"})`,
      line.axis !== axis && `(against ${line.axis})`,
    ]
      .filter(Boolean)
      .join(" ");
  }
}
