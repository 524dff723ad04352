/** @import {Scene} from "./paint.js" */
/** @import {Line} from "./types.js" */
import { element } from "./dom.js";
import { formatNumber } from "./format.js";
import { tinted } from "./theme.js";

const MARK_REACH = 0.012; // of the chart's width
const MOST_TIPS = 4;

/**
 * The row of a line that is nearest to x, and the last of those with its x.
 * There is none beyond the line's ends.
 * @param {Line} line
 * @param {number} x
 * @param {number} slack
 */
function rowAt(line, x, slack) {
  let best = -1;
  for (let row = 0; row < line.x.length; row++) {
    if (best < 0 || Math.abs(line.x[row] - x) <= Math.abs(line.x[best] - x)) best = row;
  }
  return best >= 0 && x >= line.x[0] - slack && x <= line.x[line.x.length - 1] + slack ? best : undefined;
}

/**
 * What a cursor at x shows: a value for each line, and the elements that go over the chart.
 * @param {Scene} scene
 * @param {number} x
 * @param {boolean} withTips
 */
export function readAt(scene, x, withTips) {
  const place = scene.x.place(x);
  const overlay = [at(element("div", { class: "cursor" }), { left: place })];
  let position = x;
  const values = scene.chart.lines.map((line, i) => {
    const row = rowAt(line, x, scene.x.halfSpan / 50);
    const y = row === undefined ? null : line.y[row];
    if (row === undefined || y === null) return "–";
    if (i === 0) position = line.x[row];
    if (scene.x.contains(line.x[row]) && scene.y.contains(y)) {
      const dot = { left: scene.x.place(line.x[row]), top: 1 - scene.y.place(y) };
      overlay.push(at(tinted(element("div", { class: "dot" }), scene.colors[i]), dot));
    }
    return formatNumber(y, scene.y.digits);
  });
  const near = scene.chart.marks.filter((mark) => Math.abs(scene.x.place(mark.x) - place) < MARK_REACH);
  if (withTips && near.length > 0) {
    const lines = near
      .slice(-MOST_TIPS)
      .map((mark) => element("p", {}, element("span", { class: "state", "data-tone": mark.kind }, mark.kind), " ", mark.text));
    overlay.push(at(element("div", { class: "tip" }, ...lines), place < 0.5 ? { left: place + 0.01 } : { right: 1.01 - place }));
  }
  return { values, overlay, position: formatNumber(position, scene.x.digits) };
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, number>} sides as fractions of the plotting area
 */
function at(target, sides) {
  for (const [side, fraction] of Object.entries(sides)) target.style.setProperty(side, `${100 * fraction}%`);
  return target;
}
