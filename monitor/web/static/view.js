// What is on show lives in the address after the #, and nowhere else.

/**
 * @typedef {object} View
 * @property {string[]} runs
 * @property {string[] | undefined} channels undefined leaves the choice to the server
 * @property {string[]} flipped first channels of the charts whose scale is not their own
 * @property {string[]} full first channels of the charts that show their start-up spike
 * @property {Map<string, number[]>} zoom by the name of the axis
 * @property {string} theme
 */

/** @type {(() => void)[]} */
const listeners = [];
let timer = 0;

/** @type {View} */
export let view = parse();

/** @returns {View} */
function parse() {
  const query = new URLSearchParams(location.hash.slice(1));
  const zoom = new Map();
  for (const entry of query.getAll("zoom")) {
    const [from, to, ...axis] = entry.split("~");
    const range = [parseFloat(from), parseFloat(to)];
    if (range.every(Number.isFinite) && range[0] < range[1]) zoom.set(axis.join("~"), range);
  }
  return {
    runs: [...new Set(query.getAll("run"))],
    channels: query.has("channel") ? query.getAll("channel").filter(Boolean) : undefined,
    flipped: query.getAll("flip"),
    full: query.getAll("full"),
    zoom,
    theme: query.get("theme") ?? "",
  };
}

function save() {
  const fields = {
    run: view.runs,
    channel: view.channels?.length === 0 ? [""] : (view.channels ?? []),
    flip: view.flipped,
    full: view.full,
    zoom: [...view.zoom].map(([axis, range]) => [...range, axis].join("~")),
    theme: view.theme ? [view.theme] : [],
  };
  const pairs = Object.entries(fields).flatMap(([name, values]) =>
    values.map((value) => `${name}=${encodeURIComponent(value).replaceAll("%2F", "/")}`),
  );
  history.replaceState(null, "", `#${pairs.join("&")}`);
}

/** @param {Partial<View>} changes */
export function change(changes) {
  view = { ...view, ...changes };
  // Browsers limit how often the address may change, and a wheel is faster.
  clearTimeout(timer);
  timer = setTimeout(save, 100);
  for (const listener of listeners) listener();
}

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/**
 * The list with the item taken out if it was there, and added if not.
 * @param {string[]} list
 * @param {string} item
 */
export function toggled(list, item) {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}

addEventListener("hashchange", () => change(parse()));
