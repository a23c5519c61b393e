// Decides what a client's request means for a history that is kept on our side, and starts that run.

import type { Agent } from "../agent.js";
import type { AgentContext } from "../context.js";
import { AgentError } from "../errors.js";
import type { Run } from "../types/events.js";
import type { Usage } from "../types/messages.js";
import type { Answers, RunOptions } from "../types/options.js";
import type { Pending } from "../types/pending.js";
import type { ClientRequest } from "./protocol.js";
import {
  readTranscript,
  type ShownCall,
  type ShownMessage,
  type ShownQuestion,
  type Transcript,
} from "./transcript.js";

export interface Turn {
  run: Run;
  /** If the run goes on with a step of an earlier response, that step's calls as they stood. */
  resumed?: ShownCall[];
  /** What the run had used in earlier responses. */
  usedBefore?: Usage;
}

/** Takes from the request only a user's message, or answers to calls that are pending. */
export function startTurn(
  agent: Agent,
  context: AgentContext,
  request: ClientRequest,
  options: RunOptions,
): Turn {
  const transcript = readTranscript(context);
  const answers = answersTo(transcript.pending, request);
  const { question } = request;
  const asked = findQuestion(transcript, question?.id);
  const isNewQuestion = !asked && (question?.isLatest || (!answers && request.decisions.size === 0));
  const isAskedAgain = asked && question?.isLatest && !answers;

  if (question && (isNewQuestion || isAskedAgain)) {
    if (asked) context.restore(asked.before);
    const named = { ...options, context, $inputId: question.id };
    return { run: agent.run(question.content, named) };
  }
  const last = transcript.messages.at(-1);
  const calls = last?.role === "assistant" ? last.calls : [];
  const isCutShort = transcript.isUnfinished || isPartial(last);
  const isAnswered = last?.role === "assistant" && calls.length === 0 && !isCutShort;
  // An empty reply would not do: a client that sends its answers by itself would send them again at once.
  if (!answers && (!last || isAnswered || transcript.pending.length > 0)) {
    throw new AgentError("invalid_input", "the request has no new user message, and answers no pending call");
  }
  return {
    run: agent.resume(context, { ...options, ...answers }),
    resumed: calls.map((call) => withDecision(call, request)),
    usedBefore: transcript.used,
  };
}

function isPartial(message: ShownMessage | undefined): boolean {
  return message?.ending?.status === "aborted" && message.ending.finishReason === "other";
}

export function findQuestion({ messages }: Transcript, id: string | undefined): ShownQuestion | undefined {
  return messages.find((message): message is ShownQuestion => message.role === "user" && message.id === id);
}

/** A client sends its old answers along with the new ones, so those to no pending call are passed over. */
function answersTo(pending: Pending[], request: ClientRequest): Answers | undefined {
  const decisions: Answers["decisions"] = {};
  const results: Answers["results"] = {};
  for (const { id, callId, kind } of pending) {
    const decision = request.decisions.get(id);
    if (kind === "approval" && decision) decisions[id] = decision;
    if (kind === "result" && request.results.has(callId)) results[id] = request.results.get(callId);
  }
  return Object.keys({ ...decisions, ...results }).length > 0 ? { decisions, results } : undefined;
}

function withDecision(call: ShownCall, { decisions }: ClientRequest): ShownCall {
  const { pending } = call;
  const decision = pending?.kind === "approval" && decisions.get(pending.id);
  return decision ? { ...call, decision: { ...decision, id: pending.id } } : call;
}
