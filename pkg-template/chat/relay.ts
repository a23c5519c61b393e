// Tells a protocol's writer what a run's events mean for the client.

import type { AgentError } from "../errors.js";
import type { AgentEvent, RunResult } from "../types/events.js";
import type { AssistantMessage, Part } from "../types/messages.js";
import { toText } from "./content.js";
import type { Failure, ReplyWriter } from "./protocol.js";
import { type ShownCall, withPending } from "./transcript.js";

/** How much the client may learn of what went wrong. */
export interface Disclosure {
  failure(error: AgentError): Failure;
  toolError(text: string): string;
}

export class Relay {
  readonly #writer: ReplyWriter;
  readonly #disclosure: Disclosure;
  readonly #pendingBefore: Set<string | undefined>;
  /** Those of the last step. */
  #calls: ShownCall[];
  #isStreaming = false;

  constructor(writer: ReplyWriter, disclosure: Disclosure, resumed: ShownCall[] = []) {
    this.#writer = writer;
    this.#disclosure = disclosure;
    this.#calls = resumed;
    this.#pendingBefore = new Set(resumed.map((call) => call.pending?.id));
  }

  take(event: AgentEvent): void {
    const writer = this.#writer;
    switch (event.type) {
      case "step_start":
        this.#isStreaming = true;
        writer.startStep();
        break;
      case "text_delta":
        writer.prose("text", event.content);
        break;
      case "reasoning_delta":
        writer.prose("reasoning", event.content);
        break;
      case "tool_args_delta":
        writer.args(event, event.content);
        break;
      case "retry":
        writer.withdraw();
        break;
      case "message":
        this.#endTurn(event.message);
        break;
      case "tool_result":
      case "child":
        this.#takeResult(event);
        break;
      case "done":
        this.#finish(event.result);
        break;
      case "error":
        if (this.#isStreaming) writer.withdraw();
        writer.fail(this.#disclosure.failure(event.error));
        break;
    }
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
    // A failed try that spends the budget has no `retry` event, as none follows it.
    if (this.#isStreaming && result.status !== "aborted") this.#writer.withdraw();
    const fresh = result.pending.filter(({ id }) => !this.#pendingBefore.has(id));
    const calls = withPending(this.#calls, fresh);
    this.#writer.finish(
      result,
      calls.filter(({ pending }) => pending && fresh.includes(pending)),
    );
  }
}

export function screenCall(call: ShownCall, disclosure: Disclosure): void {
  const { result } = call;
  if (result?.isError && "value" in result) result.value = disclosure.toolError(toText(result.value));
}
