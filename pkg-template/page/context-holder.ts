// Keeps a chat's context level with its store, and frees it when nobody needs it.

import { AgentContext } from "../context.js";
import type { SharedLog } from "./shared-log.js";

export class ContextHolder {
  readonly #log: SharedLog | undefined;
  #context: AgentContext | undefined;
  /** Loading and freeing take turns, so that neither meets a context that the other has replaced. */
  #turns: Promise<unknown> = Promise.resolve();

  /** Without a log, the context is the only copy, and is never replaced or freed. */
  constructor(log: SharedLog | undefined) {
    this.#log = log;
  }

  get context(): AgentContext | undefined {
    return this.#context;
  }

  /** With `isStale`, the log is opened again even if it looks the same. */
  refresh(isStale = false): Promise<AgentContext> {
    return this.#inTurn(async () => {
      const [log, held] = [this.#log, this.#context];
      if (!log) {
        this.#context = held ?? new AgentContext();
        return this.#context;
      }
      // If the look fails, opening either works or says why not.
      if (held && !isStale && !(await log.hasChanged(held).catch(() => true))) return held;
      const opened = await log.open();
      this.#replace(opened);
      return opened;
    });
  }

  free(): void {
    if (this.#log) this.#inTurn(async () => this.#replace(undefined));
  }

  #replace(context: AgentContext | undefined): void {
    this.#context?.$held().dispose();
    this.#context = context;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#turns.then(work);
    this.#turns = done.catch(() => {});
    return done;
  }
}

export function headOf(context: AgentContext): string {
  return context.$held().use((held) => held.head());
}
