import { Refusal } from "./api.js";

/**
 * Work that runs once at a time: whatever asks for it meanwhile is served by
 * one more run. So a slow link or a long channel lowers the pace of updates
 * and never builds a queue.
 */
export class Job {
  #busy = false;
  #again = false;
  #timer = 0;
  #restUntil = 0;

  /**
   * @param {() => Promise<void>} work
   * @param {(message: string) => void} onRefusal
   * @param {number} restMs the least pause before a run that soon() asks for
   */
  constructor(work, onRefusal, restMs = 0) {
    this.work = work;
    this.onRefusal = onRefusal;
    this.restMs = restMs;
  }

  /** For what the user did. */
  async now() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#again = this.#busy;
    if (this.#busy) return;
    this.#busy = true;
    const start = performance.now();
    try {
      await this.work();
    } catch (error) {
      // A lost connection has its banner, and all work is redone when it is back.
      if (error instanceof Refusal) this.onRefusal(error.message);
      else console.warn(error);
    }
    this.#busy = false;
    const end = performance.now();
    this.#restUntil = end + Math.max(this.restMs, Math.min(2 * (end - start), 5000));
    if (this.#again) this.now();
  }

  /** For new rows. */
  soon() {
    const wait = this.#busy ? 100 : this.#restUntil - performance.now();
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      if (this.#busy || performance.now() < this.#restUntil) this.soon();
      else this.now();
    }, wait);
  }
}
