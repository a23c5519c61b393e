// Chooses how much of a context to read, so that the frames of a run cost no more in a long history.

import type { AgentContext } from "../context.js";
import { extendRecorded, NOTHING_RECORDED, type Recorded, readRecorded } from "./recorded.js";
import type { Task } from "./task.js";

export class RecordedReader {
  recorded: Recorded = NOTHING_RECORDED;
  /** What the context was like at the last whole reading. */
  #version: string | undefined;
  /** The task whose run was live then. Its events tell the rest, until it ends and all is read again. */
  #followed: Task | undefined;

  /** No event tells when a steered message is recorded, so while one waits each change is read whole. */
  read(context: AgentContext, task: Task | undefined, hasUnsavedSteered: boolean): void {
    const isSteered = hasUnsavedSteered || this.recorded.steered.length > 0;
    const additions = task?.takeAdditions() ?? [];
    // A provider's call can change any earlier reply of the run.
    const hasProviderCalls = additions.some((it) => it.type === "message" && it.hasProviderCalls);
    if (task && task === this.#followed && !isSteered && !hasProviderCalls) {
      this.recorded = extendRecorded(context, this.recorded, additions);
      return;
    }
    const version = context.$held().use((held) => `${held.length()} ${held.head()} ${held.interrupted()}`);
    if (context === this.recorded.context && version === this.#version) return;
    this.recorded = readRecorded(context, this.recorded);
    this.#version = version;
    this.#followed = this.recorded.isUnfinished && task?.hasBegunAt(this.recorded.head) ? task : undefined;
  }
}
