// Writes a reply as `UIMessageChunk`s.

import type { Fields } from "../../bridge/encode.js";
import type { RunResult } from "../../types/events.js";
import type { FinishReason, ToolCall } from "../../types/messages.js";
import { type FilePart, toText } from "../content.js";
import type { Activity, Failure, ModelTurn, ReplyWriter, RunSummary } from "../protocol.js";
import type { ShownProviderCall } from "../provider-calls.js";
import type { ShownSource } from "../sources.js";
import { type Decision, type ShownCall, withPending } from "../transcript.js";
import {
  approvalDescriptor,
  madeFilePart,
  outputOf,
  parseable,
  providerInput,
  replyId,
  resultFiles,
  sourcePart,
  withoutHeldUpCalls,
} from "./history.js";
import { isProviderPart, outcomeOf } from "./provider-parts.js";

const FINISH_REASONS: Record<FinishReason, string> = {
  stop: "stop",
  tool_calls: "tool-calls",
  length: "length",
  refusal: "content-filter",
  content_filter: "content-filter",
  other: "other",
};

interface ReplyTarget {
  /** Without it the client picks the message's id, or goes on with the message that it has. */
  questionId?: string;
  /** Whether that message has the ending of an earlier run. */
  hasEnding?: boolean;
  /** The parts that it has. */
  parts?: Fields[];
}

export class UiWriter implements ReplyWriter {
  readonly #send: (chunk: object) => void;
  #isInStep = false;
  /** The turn of the current step, if it is whole and was streamed in this response. */
  #turn: ModelTurn | undefined;
  #prose: { kind: string; id: string } | undefined;
  #proseCount = 0;
  readonly #streamingCalls = new Set<string>();

  /** The provider's calls that began in the current step. */
  readonly #providerCalls = new Map<string, ShownProviderCall>();
  /** Of those that have a part in an earlier step. */
  readonly #earlierProviderIds: Set<unknown>;
  /** Of the sources that earlier responses gave to the message, other than those of calls. */
  readonly #earlierSourceIds: Set<unknown>;

  /** The step's sources, files and activity, which are sent again when the step is taken back. */
  readonly #extras = new Map<unknown, object>();

  constructor(send: (chunk: object) => void, { questionId, hasEnding, parts = [] }: ReplyTarget) {
    this.#send = send;
    this.#earlierProviderIds = new Set(parts.filter(isProviderPart).map((part) => part.toolCallId));
    const ofSteps = parts.filter((part) => !Object(part.providerMetadata).agentfold?.toolCallId);
    this.#earlierSourceIds = new Set(ofSteps.map((part) => part.sourceId));
    const start = { type: "start", messageId: questionId && replyId(questionId) };
    // The client merges metadata, so only `null` takes a field away.
    send(hasEnding ? { ...start, messageMetadata: { ending: null } } : start);
  }

  startStep(): void {
    this.#endStep();
    this.#isInStep = true;
    this.#send({ type: "start-step" });
  }

  prose(kind: "text" | "reasoning", delta: string): void {
    if (this.#prose?.kind !== kind) {
      this.#endProse();
      this.#prose = { kind, id: String(this.#proseCount++) };
      this.#send({ type: `${kind}-start`, id: this.#prose.id });
    }
    this.#send({ type: `${kind}-delta`, id: this.#prose.id, delta });
  }

  args({ id: toolCallId, name: toolName }: Omit<ToolCall, "args">, inputTextDelta: string): void {
    this.#endProse();
    if (!this.#streamingCalls.has(toolCallId)) {
      this.#streamingCalls.add(toolCallId);
      this.#send({ type: "tool-input-start", toolCallId, toolName, providerExecuted: true });
    }
    this.#send({ type: "tool-input-delta", toolCallId, inputTextDelta });
  }

  withdraw(): void {
    // A try that fails before its first word is the common case, and needs nothing that older clients lack.
    if (!this.#prose && this.#streamingCalls.size === 0 && this.#providerCalls.size === 0) return;
    this.#prose = undefined;
    this.#providerCalls.clear();
    this.#streamingCalls.clear();
    this.#send({ type: "reset-step" });
    this.#repeatExtras();
  }

  endTurn(turn: ModelTurn): void {
    this.#endProse();
    this.#streamingCalls.clear();
    this.#turn = turn;
    for (const call of turn.calls) this.#announce(call);
  }

  source(source: ShownSource): void {
    const part = sourcePart(source);
    const isRepeat =
      (source.url ?? source.id) && !source.toolCallId && this.#earlierSourceIds.has(part.sourceId);
    if (!isRepeat) this.#sendExtra(source, part);
  }

  file(file: FilePart): void {
    this.#sendExtra(file, madeFilePart(file));
  }

  providerCall(call: ShownProviderCall): void {
    const isEarlier = this.#earlierProviderIds.has(call.id);
    if (!isEarlier) {
      // It went when its step was taken back.
      if (call.status === "discarded") return;
      if (!this.#providerCalls.has(call.id)) this.#endProse();
      this.#providerCalls.set(call.id, call);
      this.#send({ type: "tool-input-available", ...providerInput(call), dynamic: true });
    }
    const { state, ...outcome } = outcomeOf(call);
    const target = { toolCallId: call.id, providerExecuted: true, dynamic: true };
    if (state !== "input-available") {
      this.#send({ type: `tool-${state}`, ...target, ...outcome });
    } else if (isEarlier) {
      // Only an output reaches a part of an earlier step. An input would add a second part.
      this.#send({
        type: "tool-output-available",
        ...target,
        output: { status: "running" },
        preliminary: true,
      });
    }
  }

  progress(call: ShownCall, data: unknown): void {
    if (!this.#turn) this.#announce(call);
    this.#send({
      type: "tool-output-available",
      toolCallId: call.id,
      output: parseable(data),
      preliminary: true,
    });
  }

  activity({ type, id, data }: Activity): void {
    const fields = Object.entries(data).map(([key, value]) => [key, parseable(value)]);
    this.#sendExtra(`${type} ${id}`, { type: `data-${type}`, id, data: Object.fromEntries(fields) });
  }

  result(call: ShownCall): void {
    const { id: toolCallId, decision, result } = call;
    // The call is of an earlier response, and may have been hidden at its pause.
    if (!this.#turn) this.#announce(call);
    // Its step is being told again, to a client that did not see the approval.
    else if (decision) this.#repeatDecision(toolCallId, decision);
    if (decision?.approved === false) {
      this.#send({ type: "tool-output-denied", toolCallId });
    } else if (result?.isError) {
      this.#send({ type: "tool-output-error", toolCallId, errorText: toText(outputOf(result)) });
    } else if (result) {
      this.#send({ type: "tool-output-available", toolCallId, output: outputOf(result) });
    }
    for (const file of resultFiles(call)) this.#send(file);
  }

  finish(
    { status, pending, finishReason = "other" }: RunResult,
    waiting: ShownCall[],
    summary: RunSummary,
  ): void {
    if (this.#turn) this.#hideHeldUpCalls(this.#turn, withPending(this.#turn.calls, pending));
    for (const call of waiting) this.#ask(call);
    // Were its answered calls still the last step, a client that sends by itself would send them again.
    if (!this.#isInStep && pending.length === 0) {
      this.startStep();
      this.prose("text", "");
    }
    this.#endStep();
    this.#sendMetadata(summary);
    const finish = { type: "finish", finishReason: FINISH_REASONS[finishReason] };
    this.#send(status === "aborted" ? { type: "abort" } : finish);
  }

  fail({ code, message }: Failure, summary: RunSummary = {}): void {
    this.#endStep();
    this.#sendMetadata(summary);
    this.#send({ type: "error", errorText: `${code}: ${message}` });
  }

  /** `providerExecuted` keeps the client's `onToolCall` off a call until that is known to wait for it. */
  #announce({ id: toolCallId, name: toolName, args }: ShownCall, providerExecuted = true): void {
    this.#send({
      type: "tool-input-available",
      toolCallId,
      toolName,
      input: parseable(args),
      providerExecuted,
    });
  }

  /** Announces the call anew, since a hook may have changed the arguments that the user is to approve. */
  #ask(call: ShownCall): void {
    const approval = call.pending?.kind === "approval" ? call.pending : undefined;
    this.#announce(call, approval !== undefined);
    if (!approval) return;
    const request = { type: "tool-approval-request", toolCallId: call.id, approvalId: approval.id };
    this.#send({ ...request, approvalDescriptor: approvalDescriptor(approval) });
  }

  #repeatDecision(toolCallId: string, { id: approvalId, approved, reason }: Decision & { id: string }): void {
    this.#send({ type: "tool-approval-request", toolCallId, approvalId });
    this.#send({ type: "tool-approval-response", approvalId, approved, reason });
  }

  /** No chunk removes one part, so the step is taken back and written again. */
  #hideHeldUpCalls({ reasoning, text }: ModelTurn, calls: ShownCall[]): void {
    const shown = withoutHeldUpCalls(calls);
    if (shown.length === calls.length) return;
    this.#send({ type: "reset-step" });
    if (reasoning) this.prose("reasoning", reasoning);
    for (const call of this.#providerCalls.values()) this.providerCall(call);
    if (text) this.prose("text", text);
    this.endTurn({ reasoning, text, calls: shown });
    for (const call of shown) this.result(call);
    this.#repeatExtras();
  }

  #sendExtra(key: unknown, chunk: object): void {
    this.#extras.set(key, chunk);
    this.#send(chunk);
  }

  #repeatExtras(): void {
    for (const chunk of this.#extras.values()) this.#send(chunk);
  }

  #sendMetadata({ metadata }: RunSummary): void {
    if (metadata) this.#send({ type: "message-metadata", messageMetadata: metadata });
  }

  #endProse(): void {
    if (this.#prose) this.#send({ type: `${this.#prose.kind}-end`, id: this.#prose.id });
    this.#prose = undefined;
  }

  #endStep(): void {
    this.#endProse();
    if (this.#isInStep) this.#send({ type: "finish-step" });
    this.#isInStep = false;
    this.#turn = undefined;
    this.#extras.clear();
    for (const id of this.#providerCalls.keys()) this.#earlierProviderIds.add(id);
    this.#providerCalls.clear();
  }
}
