// The events of a reply, as far as its transcript tells them. They are only those that a `Relay` reads.

import { AgentError } from "../errors.js";
import type { AgentEvent, RunResult } from "../types/events.js";
import type { Source } from "../types/messages.js";
import type { Pending } from "../types/pending.js";
import { noUsage } from "../usage.js";
import type { RunMetadata } from "./metadata.js";
import { type ShownCall, type ShownStep, splitSources } from "./transcript.js";

/** Is shown one reply again and again as it grows, and tells each step and each result once. */
export class StoredEvents {
  #toldSteps = 0;
  /** The calls that have no result yet, as the relay holds them. */
  readonly #openCalls = new Map<string, ShownCall>();

  *newEvents(steps: ShownStep[]): Generator<AgentEvent> {
    for (let index = Math.max(this.#toldSteps - 1, 0); index < steps.length; index++) {
      const step = steps[index] as ShownStep;
      if (index === this.#toldSteps) yield* this.#tellStep(step);
      for (const call of step.calls) yield* this.#tellResult(call);
    }
  }

  *#tellStep(step: ShownStep): Generator<AgentEvent> {
    const { text, reasoning, calls, providerCalls = [], files = [] } = step;
    const { ofHooks, ofProvider } = splitSources(step);
    yield { type: "step_start", step: ++this.#toldSteps, model: "" };
    yield* sourceEvents(ofHooks);
    if (reasoning) yield { type: "reasoning_delta", content: reasoning };
    for (const call of providerCalls) yield { type: "provider_tool", ...call };
    if (text) yield { type: "text_delta", content: text };
    yield* sourceEvents(ofProvider);
    for (const file of files) yield { type: "file", file };
    const toolCalls = calls.map(({ id, name, args, decision }) => ({ id, name, args, decision }));
    for (const call of toolCalls) this.#openCalls.set(call.id, call);
    yield {
      type: "message",
      content: text,
      message: { role: "assistant", content: text, reasoning, toolCalls },
    };
  }

  *#tellResult({ id, name, decision, sources, result }: ShownCall): Generator<AgentEvent> {
    const open = this.#openCalls.get(id);
    if (!open || !result) return;
    this.#openCalls.delete(id);
    open.decision = decision;
    yield* sourceEvents(sources, id);
    const content =
      "parts" in result ? { result: result.parts, isParts: true as const } : { result: result.value };
    yield { type: "tool_result", id, name, isError: result.isError, ...content };
  }
}

/** The last event of a run that ended or paused after `last`. With no ending, it did neither. */
export function lastEvent({ ending, usage }: RunMetadata, pending: Pending[] = []): AgentEvent {
  if (pending.length > 0) return done({ status: "paused", finishReason: "tool_calls", pending, usage });
  const { status = "interrupted", code = "internal", finishReason, blocked } = ending ?? {};
  if (status !== "failed" && status !== "interrupted") return done({ status, finishReason, blocked, usage });
  const error = new AgentError(code, `the run ended as ${status}`, { usage });
  return { type: "error", content: error.message, error };
}

function done({ pending = [], usage = noUsage(), ...facts }: Partial<RunResult>): AgentEvent {
  return { type: "done", result: { ...facts, pending, usage } as RunResult };
}

function sourceEvents(sources: Source[] = [], callId?: string): AgentEvent[] {
  return sources.map((source) => ({ type: "source", source, callId }));
}
