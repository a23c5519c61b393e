// Keeps a chat's context level with its store, and frees it when nobody needs it.

import { AgentContext } from "../context.js";
import type { AgentError } from "../errors.js";
import { SerialQueue } from "../serial-queue.js";
import { toAgentError } from "./failures.js";
import type { SharedLog } from "./shared-log.js";

export class ContextHolder {
  readonly #log: SharedLog | undefined;
  #context: AgentContext | undefined;
  #error: AgentError | undefined;
  /** Loading and freeing take turns, so that neither meets a context that the other has replaced. */
  readonly #turns = new SerialQueue();

  /** Without a log, the context is the only copy, and is never replaced. */
  constructor(log: SharedLog | undefined) {
    this.#log = log;
  }

  get context(): AgentContext | undefined {
    return this.#context;
  }

  /** Why the log cannot be opened. It stays the same object until the log can be. */
  get error(): AgentError | undefined {
    return this.#error;
  }

  /** With `isStale`, the log is opened again even if it looks the same. */
  refresh(isStale = false): Promise<AgentContext> {
    return this.#turns.add(async () => {
      const [log, held] = [this.#log, this.#context];
      if (!log) {
        this.#context = held ?? new AgentContext();
        return this.#context;
      }
      // If the look fails, opening either works or says why not.
      const isCurrent = held && !isStale && !(await log.hasChanged(held).catch(() => true));
      const context = isCurrent ? held : await this.#open(log);
      this.#error = undefined;
      return context;
    });
  }

  /** Only for a context that has a log. */
  free(): void {
    this.#turns.add(async () => this.#replace(undefined));
  }

  async #open(log: SharedLog): Promise<AgentContext> {
    try {
      const opened = await log.open();
      this.#replace(opened);
      return opened;
    } catch (error) {
      this.#error ??= toAgentError(error);
      throw error;
    }
  }

  #replace(context: AgentContext | undefined): void {
    this.#context?.$held().dispose();
    this.#context = context;
  }
}
