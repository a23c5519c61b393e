// Tells a protocol's writer what a run's events mean for the client.

import type { AgentError } from "../errors.js";
import type { RunEnding } from "../types/ending.js";
import type { AgentEvent, RunResult } from "../types/events.js";
import type { AssistantMessage, FinishReason, Part, Usage } from "../types/messages.js";
import { subtractUsage } from "../usage.js";
import { ChildActivity } from "./child-activity.js";
import { toText } from "./content.js";
import { LiveFindings } from "./findings.js";
import { toMetadata } from "./metadata.js";
import type { Disclosure, Failure, ReplyWriter, RunSummary } from "./protocol.js";
import { type ShownCall, withPending } from "./transcript.js";
import type { Turn } from "./turn.js";

export class Relay {
  readonly #writer: ReplyWriter;
  readonly #disclosure: Disclosure;
  readonly #pendingBefore: Set<string | undefined>;
  /** Those of the last step. */
  #calls: ShownCall[];
  readonly #usedBefore: Usage | undefined;
  readonly #children: ChildActivity | undefined;
  readonly #findings: LiveFindings;
  #isStreaming = false;
  #finishReason: FinishReason | undefined;

  constructor(writer: ReplyWriter, disclosure: Disclosure, { resumed = [], usedBefore }: Omit<Turn, "run">) {
    this.#writer = writer;
    this.#disclosure = disclosure;
    this.#calls = resumed;
    this.#pendingBefore = new Set(resumed.map((call) => call.pending?.id));
    this.#usedBefore = usedBefore;
    this.#findings = new LiveFindings(writer);
    if (disclosure.children)
      this.#children = new ChildActivity(disclosure, resumed, (item) => writer.activity(item));
  }

  take(event: AgentEvent): void {
    const writer = this.#writer;
    if (event.type === "source" && !event.callId) this.#startStep();
    this.#findings.take(event);
    switch (event.type) {
      case "step_start":
        this.#startStep();
        break;
      case "text_delta":
        // A hook's answer to blocked input comes without a step.
        this.#startStep();
        writer.prose("text", event.content);
        break;
      case "reasoning_delta":
        writer.prose("reasoning", event.content);
        break;
      case "tool_args_delta":
        writer.args(event, event.content);
        break;
      case "retry":
        this.#withdraw();
        break;
      case "message":
        this.#endTurn(event.message);
        break;
      case "tool_progress": {
        const call = this.#calls.find(({ id }) => id === event.id);
        if (call) writer.progress(call, event.data);
        break;
      }
      case "tool_result":
        this.#takeResult(event);
        break;
      case "child":
        this.#children?.take(event);
        this.#takeResult(event);
        break;
      case "step_end":
        this.#finishReason = event.finishReason;
        break;
      case "done":
        this.#finish(event.result);
        break;
      case "error":
        this.#fail(event.error);
        break;
    }
  }

  /** Ends the response, whether or not the run has ended. */
  fail(failure: Failure, summary?: RunSummary): void {
    this.endProviderCalls(false);
    this.#writer.fail(failure, summary);
  }

  /** Call it if the response ends with neither the run's last event nor `fail`. */
  endProviderCalls(isPaused: boolean): void {
    this.#findings.end(isPaused);
    this.#children?.end(isPaused);
  }

  #withdraw(): void {
    this.#writer.withdraw();
    this.#findings.discardAttempt();
  }

  #startStep(): void {
    if (this.#isStreaming) return;
    this.#isStreaming = true;
    this.#writer.startStep();
  }

  #endTurn({ content: text, reasoning = "", toolCalls = [] }: AssistantMessage): void {
    this.#isStreaming = false;
    this.#calls = toolCalls;
    this.#writer.endTurn({ text, reasoning, calls: toolCalls });
  }

  /** Of a sub-agent's calls, the client knows those that it was asked about. */
  #takeResult(event: AgentEvent): void {
    if (event.type === "child") this.#takeResult(event.event);
    if (event.type !== "tool_result") return;
    const call = this.#calls.find(({ id }) => id === event.id);
    if (!call) return;
    const { result, isError, isParts } = event;
    call.result = isParts ? { parts: result as Part[], isError } : { value: result, isError };
    screenCall(call, this.#disclosure);
    this.#writer.result(call);
  }

  #finish(result: RunResult): void {
    const { status, blocked, finishReason, usage } = result;
    if (blocked) this.#startStep();
    // A failed try that spends the budget has no `retry` event, as none follows it.
    else if (this.#isStreaming && status !== "aborted") this.#withdraw();
    this.endProviderCalls(status === "paused");
    const fresh = result.pending.filter(({ id }) => !this.#pendingBefore.has(id));
    const waiting = withPending(this.#calls, fresh).filter(
      ({ pending }) => pending && fresh.includes(pending),
    );
    const ending = status === "paused" ? undefined : { status, finishReason, blocked };
    this.#writer.finish(result, waiting, this.#summarize(ending, usage));
  }

  #fail(error: AgentError): void {
    if (this.#isStreaming) this.#withdraw();
    const ending = { status: "failed", code: error.code, finishReason: this.#finishReason } as const;
    this.fail(this.#disclosure.failure(error), this.#summarize(ending, error.usage));
  }

  #summarize(ending: RunEnding | undefined, usage: Usage | undefined): RunSummary {
    const metadata = toMetadata({ ending: ending && withoutUnset(ending), usage }, this.#disclosure);
    return { metadata, newUsage: metadata?.usage && subtractUsage(metadata.usage, this.#usedBefore) };
  }
}

/** In a page the client gets this very object, and it should equal what a stored ending reads as. */
function withoutUnset(ending: RunEnding): RunEnding {
  return JSON.parse(JSON.stringify(ending));
}

export function screenCall(call: ShownCall, disclosure: Disclosure): void {
  const { result } = call;
  if (result?.isError && "value" in result) result.value = disclosure.toolError(toText(result.value));
}
