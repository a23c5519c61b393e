// Writes a reply of a stored conversation to a client that has none of it, as far as the store has it.

import { UiWriter } from "../chat/ai-sdk/write.js";
import type { Expose } from "../chat/expose.js";
import { toMetadata } from "../chat/metadata.js";
import { showSource } from "../chat/sources.js";
import type { ShownCall, ShownStep, Transcript } from "../chat/transcript.js";
import type { RunResult } from "../types/events.js";

export class StoredReply {
  readonly writer: UiWriter;
  readonly #questionId: string | undefined;
  readonly #stepIds = new Set<string>();
  readonly #endedCallIds = new Set<string>();

  constructor(send: (chunk: object) => void, questionId: string | undefined) {
    this.#questionId = questionId;
    this.writer = new UiWriter(send, { questionId });
  }

  /** Writes what is new. Gives whether the transcript still ends in this reply. */
  catchUp({ messages }: Transcript): boolean {
    const asked = messages.findIndex(({ id }) => id === this.#questionId);
    if (asked < 0 && this.#questionId !== undefined) return false;
    for (const message of messages.slice(asked + 1)) {
      if (message.role === "user") return false;
      if (!this.#stepIds.has(message.id)) this.#writeStep(message);
      for (const call of message.calls) this.#writeResult(call);
    }
    return true;
  }

  /** For a run that has ended or paused elsewhere. */
  finish({ messages, pending }: Transcript, expose: Expose): void {
    const last = messages.at(-1);
    const summary = { metadata: last && toMetadata(last, expose) };
    const { status = "completed", code = "internal", finishReason } = last?.ending ?? {};
    if (status === "failed") {
      this.writer.fail({ code, message: "the run failed in another tab" }, summary);
      return;
    }
    const waiting = last?.role === "assistant" ? last.calls.filter((call) => call.pending) : [];
    // The writer reads no more of a result than this.
    this.writer.finish({ status, pending, finishReason } as RunResult, waiting, summary);
  }

  #writeStep(step: ShownStep): void {
    const { writer } = this;
    this.#stepIds.add(step.id);
    writer.startStep();
    for (const source of step.sources ?? []) writer.source(showSource(source));
    if (step.reasoning) writer.prose("reasoning", step.reasoning);
    if (step.text) writer.prose("text", step.text);
    writer.endTurn(step);
  }

  #writeResult(call: ShownCall): void {
    if (!call.result || this.#endedCallIds.has(call.id)) return;
    this.#endedCallIds.add(call.id);
    for (const source of call.sources ?? []) this.writer.source(showSource(source, call.id));
    this.writer.result(call);
  }
}
