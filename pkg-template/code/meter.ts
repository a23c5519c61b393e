// How much a script has computed, by the clock and by the interpreter's ticks.
//
// The clock bounds how long the thread is held. But it stands still in a Worker, and it would fail a script that is
// replayed on a slower machine. The ticks are the same everywhere: see scripts/build/interpreter.mjs.

/** About what a fast machine does. A slower one meets the limit by the clock first. Lowering it can fail a paused script. */
const TICKS_PER_MS = 100;
/** After this much work, the script lets other tasks of the thread run, when it next awaits. */
const SLICE_MS = 20;
/** What the core spends on a call. Tools that answer at once would otherwise never let go of the thread. */
const CALL_MS = 0.2;
/** Added to the limit for each result, so that a slow machine too can make all the calls that a script is allowed. */
const ALLOWANCE_MS = 1;

export class CpuMeter {
  readonly #limitMs: number;
  #ticks = 0;
  #timeMs = 0;
  #results = 0;
  /** When the work that is being timed began. */
  #startedAt: number | undefined;
  /** The counts at the last break. */
  #sliceStart = { usedMs: 0, results: 0 };

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
  }

  /** Returns whether the limit is passed. No allowance lets a script hold the thread for longer. */
  tick(): boolean {
    this.#ticks++;
    const usedMs = this.#usedMs();
    return usedMs - Math.min(this.#results * ALLOWANCE_MS, this.#sliceStart.usedMs) > this.#limitMs;
  }

  countResult(): void {
    this.#results++;
  }

  /** Adds the time that `work` takes. Work outside this counts only by its ticks. */
  time(work: () => void): void {
    this.#startedAt = performance.now();
    try {
      work();
    } finally {
      this.#timeMs += performance.now() - this.#startedAt;
      this.#startedAt = undefined;
    }
  }

  /** Returns whether the slice is used up. If so, the next one begins. */
  takeBreak(): boolean {
    const now = { usedMs: this.#usedMs(), results: this.#results };
    const start = this.#sliceStart;
    const isUsedUp = now.usedMs - start.usedMs + (now.results - start.results) * CALL_MS >= SLICE_MS;
    if (isUsedUp) this.#sliceStart = now;
    return isUsedUp;
  }

  #usedMs(): number {
    const underWay = this.#startedAt === undefined ? 0 : performance.now() - this.#startedAt;
    return Math.max(this.#timeMs + underWay, this.#ticks / TICKS_PER_MS);
  }
}
