// Writes a reply as AG-UI's events.

import { type Fields, isObject } from "../../bridge/encode.js";
import type { RunResult } from "../../types/events.js";
import type { ToolCall, Usage } from "../../types/messages.js";
import { type FilePart, readArgs, toText } from "../content.js";
import type { Activity, Failure, ModelTurn, ReplyWriter, RunSummary } from "../protocol.js";
import type { ShownProviderCall } from "../provider-calls.js";
import type { ShownSource } from "../sources.js";
import type { ShownCall } from "../transcript.js";
import { type ActivityMessage, ReplyActivities } from "./activities.js";
import { reasoningMessage, resultMessages, toInterrupts, turnMessages } from "./history.js";

interface RunIds {
  threadId: string;
  runId: string;
}

export class EventWriter implements ReplyWriter {
  readonly #send: (event: object) => void;
  readonly #run: RunIds;
  /** What the client has, less the turn that is streaming. It keeps its activity unless a snapshot holds some. */
  readonly #messages: Fields[];
  readonly #activities: ReplyActivities;
  #stepId = crypto.randomUUID();
  #isReasoning = false;
  #hasReasoned = false;
  #isWriting = false;
  /** Whether each call that is streaming has had any arguments. */
  readonly #openCalls = new Map<string, boolean>();
  /** The last progress of each call that is running. */
  readonly #progress = new Map<string, object>();

  constructor(
    send: (event: object) => void,
    run: RunIds,
    messages: Fields[],
    questionId: string | undefined,
  ) {
    this.#activities = new ReplyActivities(questionId);
    this.#send = send;
    this.#run = run;
    this.#messages = messages.filter(({ role }) => role !== "activity");
    send({ type: "RUN_STARTED", ...run, protocolVersion: "1.0" });
  }

  startStep(): void {
    this.#stepId = crypto.randomUUID();
    this.#hasReasoned = false;
  }

  prose(kind: "text" | "reasoning", delta: string): void {
    if (kind === "reasoning") this.#reason(delta);
    else this.#write(delta);
  }

  args({ id: toolCallId, name }: Omit<ToolCall, "args">, delta: string): void {
    this.#endReasoning();
    if (!this.#openCalls.has(toolCallId)) {
      this.#send({ type: "TOOL_CALL_START", toolCallId, toolCallName: name, parentMessageId: this.#stepId });
    }
    this.#openCalls.set(toolCallId, this.#openCalls.get(toolCallId) || delta !== "");
    if (delta) this.#send({ type: "TOOL_CALL_ARGS", toolCallId, delta });
  }

  /** No event takes text back, so the client is given its messages as they were. */
  withdraw(): void {
    if (!this.#hasReasoned && !this.#isWriting && this.#openCalls.size === 0) return;
    this.#endAll();
    // The client keeps reasoning that a snapshot lacks. An emptied message is filled again by the next try.
    const emptied = this.#hasReasoned ? [reasoningMessage(this.#stepId, "")] : [];
    this.#send({ type: "MESSAGES_SNAPSHOT", messages: [...this.#messages, ...emptied] });
  }

  endTurn(turn: ModelTurn): void {
    this.#completeCalls(turn.calls);
    this.#messages.push(...turnMessages({ ...turn, role: "assistant", id: this.#stepId }));
  }

  source(source: ShownSource): void {
    this.#send(snapshotOf(this.#activities.source(source)));
  }

  file(file: FilePart): void {
    this.#send(snapshotOf(this.#activities.file(file)));
  }

  /** It is no tool call, since a client runs its own tool of that name for any call that lacks a result. */
  providerCall(call: ShownProviderCall): void {
    const snapshot = snapshotOf(this.#activities.providerCall(call));
    if (call.args !== undefined) {
      this.#send(snapshot);
      return;
    }
    // The client may have its arguments from an earlier response.
    const { messageId, activityType } = snapshot;
    const patch = [{ op: "replace", path: "/status", value: call.status }];
    this.#send({ ...snapshot, replace: false });
    this.#send({ type: "ACTIVITY_DELTA", messageId, activityType, patch });
  }

  progress({ id, name }: ShownCall, data: unknown): void {
    const progress = { toolCallId: id, name, data, isDone: false };
    this.#progress.set(id, progress);
    this.activity({ type: "progress", id, data: progress });
  }

  activity({ type, id, data }: Activity): void {
    this.#send({ type: "ACTIVITY_SNAPSHOT", messageId: `${id}-${type}`, activityType: type, content: data });
  }

  result(call: ShownCall): void {
    // No event takes an activity away.
    const progress = this.#progress.get(call.id);
    if (progress) this.activity({ type: "progress", id: call.id, data: { ...progress, isDone: true } });
    this.#progress.delete(call.id);
    for (const message of resultMessages(call)) {
      const { toolCallId, content } = message;
      // Under the id of the result that the client supplied, this one replaces it.
      const supplied = this.#messages.find(
        (other) => other.role === "tool" && other.toolCallId === toolCallId,
      );
      const messageId = supplied?.id ?? message.id;
      if (supplied) supplied.content = content;
      else this.#messages.push(message);
      this.#send({ type: "TOOL_CALL_RESULT", messageId, toolCallId, content, role: "tool" });
    }
  }

  finish(result: RunResult, waiting: ShownCall[], summary: RunSummary): void {
    if (result.blocked) this.#endBlockedAnswer(summary);
    this.#endAll();
    this.#showWaiting(waiting);
    // An optional field is left out, and never `null`.
    const output = result.output ?? undefined;
    this.#send({
      type: "RUN_FINISHED",
      ...this.#run,
      result: output,
      outcome: outcomeOf(result),
      ...summaryFields(summary),
    });
  }

  fail({ code, message }: Failure, summary: RunSummary = {}): void {
    this.#endAll();
    this.#send({ type: "RUN_ERROR", code, message, ...summaryFields(summary) });
  }

  /** The client keeps the metadata on its message. So a history that it sends back shows what was blocked. */
  #endBlockedAnswer({ metadata }: RunSummary): void {
    const messageId = this.#stepId;
    if (!this.#isWriting) this.#send({ type: "TEXT_MESSAGE_START", messageId, role: "assistant" });
    this.#isWriting = false;
    this.#send({ type: "TEXT_MESSAGE_END", messageId, metadata });
  }

  /** The client lacks a sub-agent's call, and has the arguments from before any hook. */
  #showWaiting(waiting: ShownCall[]): void {
    const calls = this.#messages.flatMap((message) => message.toolCalls ?? []);
    const known = new Map(calls.map((call) => [Object(call).id, Object(call).function]));
    let hasChanged = false;
    for (const { id, args } of waiting) {
      const called = known.get(id);
      if (!isObject(called) || toText(readArgs(toText(called.arguments))) === toText(args)) continue;
      called.arguments = toText(args);
      hasChanged = true;
    }
    // To stream the call again would append to its arguments.
    if (hasChanged) this.#send({ type: "MESSAGES_SNAPSHOT", messages: this.#messages });
    this.#completeCalls(waiting.filter(({ id }) => !known.has(id)));
  }

  #reason(delta: string): void {
    const { id: messageId } = reasoningMessage(this.#stepId, delta);
    if (!this.#isReasoning) {
      this.#send({ type: "REASONING_START", messageId });
      this.#send({ type: "REASONING_MESSAGE_START", messageId, role: "reasoning" });
    }
    this.#isReasoning = true;
    this.#hasReasoned = true;
    this.#send({ type: "REASONING_MESSAGE_CONTENT", messageId, delta });
  }

  #write(delta: string): void {
    this.#endReasoning();
    const messageId = this.#stepId;
    if (!this.#isWriting) this.#send({ type: "TEXT_MESSAGE_START", messageId, role: "assistant" });
    this.#isWriting = true;
    this.#send({ type: "TEXT_MESSAGE_CONTENT", messageId, delta });
  }

  #completeCalls(calls: ShownCall[]): void {
    for (const call of calls) {
      if (!this.#openCalls.get(call.id)) this.args(call, toText(call.args));
    }
    this.#endAll();
  }

  #endReasoning(): void {
    if (!this.#isReasoning) return;
    const { id: messageId } = reasoningMessage(this.#stepId, "");
    this.#isReasoning = false;
    this.#send({ type: "REASONING_MESSAGE_END", messageId });
    this.#send({ type: "REASONING_END", messageId });
  }

  #endAll(): void {
    this.#endReasoning();
    if (this.#isWriting) this.#send({ type: "TEXT_MESSAGE_END", messageId: this.#stepId });
    this.#isWriting = false;
    for (const toolCallId of this.#openCalls.keys()) this.#send({ type: "TOOL_CALL_END", toolCallId });
    this.#openCalls.clear();
  }
}

function snapshotOf({ id: messageId, activityType, content }: ActivityMessage) {
  return { type: "ACTIVITY_SNAPSHOT", messageId, activityType, content };
}

function summaryFields({ metadata, newUsage }: RunSummary): object {
  return { metadata, usage: newUsage && [toTokenUsage(newUsage)] };
}

function toTokenUsage({ input, output, cacheRead, cacheWrite, reasoning }: Usage): object {
  return {
    inputTokens: input,
    outputTokens: output,
    totalTokens: input + output,
    reasoningTokens: reasoning,
    cachedInputTokens: cacheRead,
    cacheWriteInputTokens: cacheWrite,
  };
}

function outcomeOf({ status, pending }: RunResult): object {
  // A run that a limit stopped must not pass for a whole one either.
  if (status !== "completed" && status !== "paused") return { type: "cancelled" };
  const interrupts = toInterrupts(pending);
  if (interrupts.length > 0) return { type: "interrupt", interrupts };
  const callIds = pending.map(({ callId }) => callId);
  return { type: "success", pendingToolCallIds: callIds.length > 0 ? callIds : undefined };
}
