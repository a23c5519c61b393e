// What a chat UI's protocol must do. All else about a chat is the same for each.

import type { AgentError, ErrorCode } from "../errors.js";
import type { RunResult } from "../types/events.js";
import type { Message, Part, ToolCall, Usage } from "../types/messages.js";
import type { Pending } from "../types/pending.js";
import type { Expose } from "./expose.js";
import type { FindingsWriter } from "./findings.js";
import type { RunMetadata } from "./metadata.js";
import type { Decision, ShownCall, ShownMessage, ShownStep } from "./transcript.js";

export interface ChatProtocol {
  /** The member of a request's body that names its conversation. */
  idField: string;
  headers: Record<string, string>;
  /** The data of a stream's last event, if the protocol has a fixed one. */
  terminator?: string;
  /** Throws `invalid_input`, naming the field. */
  read(body: unknown): ClientRequest;
  /** The members of a GET's body. */
  show(messages: ShownMessage[], pending: Pending[], expose: Expose): { messages: object[] };
  /** How many of the last turns `rejoin` is shown. */
  turnsToRejoin: number;
  /** For a client that joins a live run. `earlier` ends in the question that the run answers. */
  rejoin(send: (chunk: object) => void, id: string, earlier: ShownMessage[], expose: Expose): ReplyWriter;
}

/** Nothing in it is trusted. */
export interface ClientRequest {
  /** The client's last user message. `isLatest` if no reply follows it. */
  question?: { id?: string; content: string | Part[]; isLatest: boolean };
  /** By pending id. */
  decisions: Map<string, Decision>;
  /** By call id. A failure is an `Error`. */
  results: Map<string, unknown>;
  /** The whole history as the client has it, less its system messages and what was blocked. */
  history(): Message[];
  /** `isNew` if the reply answers the question, and does not go on from a pause. */
  writer(send: (chunk: object) => void, isNew: boolean): ReplyWriter;
}

export type ModelTurn = Pick<ShownStep, "text" | "reasoning" | "calls">;

/** Writes one response. It is made when the response begins, and `finish` or `fail` is its last call. */
export interface ReplyWriter extends FindingsWriter {
  startStep(): void;
  prose(kind: "text" | "reasoning", delta: string): void;
  args(call: Omit<ToolCall, "args">, delta: string): void;
  /** Takes back all that the step has streamed. */
  withdraw(): void;
  /** The model's turn is whole. The step's calls gain their results later. */
  endTurn(turn: ModelTurn): void;
  progress(call: ShownCall, data: unknown): void;
  activity(activity: Activity): void;
  result(call: ShownCall): void;
  /** `waiting` are the calls that this run left pending, and that were not so before it. */
  finish(result: RunResult, waiting: ShownCall[], summary: RunSummary): void;
  fail(failure: Failure, summary?: RunSummary): void;
}

/** Something that is under way beside the conversation. It replaces the earlier one of the same type and id. */
export interface Activity {
  type: string;
  id: string;
  data: object;
}

export interface RunSummary {
  metadata?: RunMetadata;
  /** The part of the run's usage that falls in this response, if the client may know. */
  newUsage?: Usage;
}

/** How much the client may learn. */
export interface Disclosure extends Expose {
  failure(error: AgentError): Failure;
  toolError(text: string): string;
}

export interface Failure {
  code: ErrorCode;
  message: string;
}
