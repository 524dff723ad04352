// What the server sends; docs/web.md describes each field.

/**
 * @typedef {object} Run
 * @property {string} run
 * @property {string} state
 * @property {string} [error]
 * @property {string} [uuid]
 * @property {string} [updated]
 * @property {number} rows
 * @property {number} refused
 * @property {number} channels
 * @property {number} events
 */

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {string} unit
 * @property {"linear" | "log" | "log10"} scale
 * @property {string} axis
 * @property {string} axis_unit
 * @property {boolean} residual
 * @property {string[]} channels
 */

/**
 * @typedef {object} Line
 * @property {string} run
 * @property {string} channel
 * @property {string} label
 * @property {string} unit
 * @property {string} axis
 * @property {number[]} x
 * @property {(number | null)[]} y
 * @property {number[]} bad
 * @property {string} last
 */

/**
 * @typedef {object} Stats
 * @property {string} run
 * @property {string} channel
 * @property {string} text
 * @property {number | null} transient_end
 * @property {number | null} mean
 * @property {number | null} u95
 */

/** @typedef {{runs: Run[], truncated: boolean}} RunList */
/** @typedef {{name: string, label: string, unit: string, description?: string}} Channel */
/** @typedef {{run: string, x: number, kind: string, text: string}} Mark */
/** @typedef {{extent: number[], x: number[], y: number[], lines: Line[], marks: Mark[]}} Chart */
/** @typedef {{time: string, kind: string, text: string}} RunEvent */
/** @typedef {{run: string, verdict: string, reason: string}} Status */

export {};
