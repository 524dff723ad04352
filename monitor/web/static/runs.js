/** @import {Run, RunList} from "./types.js" */
import { arrange, button, byId, element, fill } from "./dom.js";
import { formatCount, shortPath } from "./format.js";
import { tinted } from "./theme.js";
import { change, toggled, view } from "./view.js";

const MOST_OVERLAID = 16;
const truncation = element("li", { class: "muted" }, "There are more: name a smaller folder to see them.");
const none = element("li", { class: "muted" }, "None yet.");

/** @type {Map<string, ReturnType<typeof makeEntry>>} */
let entries = new Map();

/** @param {RunList} list */
export function showRuns({ runs, truncated }) {
  const names = runs.map((run) => run.run);
  const ends = [names[0], names[names.length - 1]]; // of a sorted list, which share what all do
  entries = new Map(names.map((name) => [name, entries.get(name) ?? makeEntry(name)]));
  for (const run of runs) entries.get(run.run)?.update(run, shortPath(run.run, ends));
  const items = [...entries.values()].map((entry) => entry.item);
  arrange(byId("runs"), [...items, ...(truncated ? [truncation] : items.length === 0 ? [none] : [])]);
}

/**
 * The run that someone who opens the page most likely wants.
 * @param {Run[]} runs
 */
export function likeliest(runs) {
  const running = runs.filter((run) => run.state === "running");
  const time = (/** @type {Run} */ run) => Date.parse(run.updated ?? "") || 0;
  return (running.length > 0 ? running : runs).reduce((best, run) => (time(run) > time(best) ? run : best));
}

/** @param {string} name */
function makeEntry(name) {
  const box = element("input", { type: "checkbox", "aria-label": `Overlay ${name}` });
  box.addEventListener("change", () => change({ runs: toggled(view.runs, name) }));
  const [label, state, rows] = [element("span", { class: "name" }), element("span", { class: "state" }), element("small")];
  const alone = button({ title: name }, "", () => change({ runs: [name], zoom: new Map() }));
  alone.append(label, state, rows);
  const item = element("li", { class: "run" }, box, alone);
  return {
    item,
    /**
     * @param {Run} run
     * @param {string} shortName
     */
    update(run, shortName) {
      const index = view.runs.indexOf(name);
      box.checked = index >= 0;
      box.disabled = index < 0 && view.runs.length >= MOST_OVERLAID;
      tinted(item, Math.max(0, index)).classList.toggle("shown", index >= 0);
      state.dataset.tone = run.state;
      fill(label, shortName);
      fill(state, run.state);
      fill(rows, formatCount(run.rows, "row"));
    },
  };
}
