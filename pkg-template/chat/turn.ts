// Decides what a client's request means for a history that is kept on our side, and starts that run.

import type { Agent } from "../agent.js";
import type { AgentContext } from "../context.js";
import { AgentError } from "../errors.js";
import type { WatchableRun } from "../types/events.js";
import type { Part, Usage } from "../types/messages.js";
import type { Answers, RunOptions } from "../types/options.js";
import type { Pending } from "../types/pending.js";
import { toParts } from "./content.js";
import type { RunMetadata } from "./metadata.js";
import type { ClientRequest } from "./protocol.js";
import { type Outline, readOutline, type ShownCall, type ShownQuestion } from "./transcript.js";

export interface Turn {
  run: WatchableRun;
  /** If the run goes on with a step of an earlier response, that step's calls as they stood. */
  resumed?: ShownCall[];
  /** What the run had used in earlier responses. */
  usedBefore?: Usage;
}

export type Asked = Pick<ShownQuestion, "before" | "scopes">;

type Question = NonNullable<ClientRequest["question"]> & Pick<Asked, "scopes">;

const STALE_ANSWER =
  "This call is no longer waiting for an answer: it was answered elsewhere, or the conversation has moved on. " +
  "Reload the conversation to see what happened.";

/** For a context that holds its whole history. */
export function startTurn(
  agent: Agent,
  context: AgentContext,
  request: ClientRequest,
  options: RunOptions,
): Turn {
  const outline = readOutline(context);
  const asked = findQuestion(outline, request.question?.id);
  const question = questionToAsk(outline, request, asked);
  if (!question) return continueTurn(agent, context, outline, request, options);
  if (asked) context.restore(asked.before);
  return askQuestion(agent, context, question, options);
}

/**
 * Of a request, only a user's message counts, or else its answers to calls that are pending. `asked` is the history's
 * message with the same id, if it has one.
 */
export function questionToAsk(
  outline: Outline,
  request: ClientRequest,
  asked: Asked | undefined,
): Question | undefined {
  const { question, decisions } = request;
  const hasAnswers = answersTo(outline.pending, request) !== undefined;
  if (!asked) return question?.isLatest || (!hasAnswers && decisions.size === 0) ? question : undefined;
  if (!question?.isLatest || hasAnswers || isBeingAnswered(outline, question)) return undefined;
  return { ...question, scopes: asked.scopes };
}

/** A client that has no reply yet continues by sending its question again. The provider may have begun that reply. */
function isBeingAnswered({ messages }: Outline, question: Question): boolean {
  const last = messages.at(-1);
  if (last?.role !== "user" || last.id !== question.id || last.content === undefined) return false;
  const [stored, sent] = [valuesOf(last.content), valuesOf(question.content)];
  return stored.length === sent.length && stored.every((value, index) => value === sent[index]);
}

function valuesOf(content: string | Part[]): unknown[] {
  return toParts(content).map((part) => (part.type === "text" ? part.text : (part.data ?? part.url)));
}

export function askQuestion(
  agent: Agent,
  context: AgentContext,
  { id, content, scopes }: Question,
  options: RunOptions,
): Turn {
  const named = { ...options, context, $inputId: id };
  return { run: agent.run(scopes ? [{ role: "user", content, scopes }] : content, named) };
}

export function continueTurn(
  agent: Agent,
  context: AgentContext,
  outline: Outline,
  request: ClientRequest,
  options: RunOptions,
): Turn {
  const answers = answersTo(outline.pending, request);
  const last = outline.messages.at(-1);
  const calls = last?.role === "assistant" ? last.calls : [];
  const isCutShort = outline.isUnfinished || isPartial(last);
  const isAnswered = last?.role === "assistant" && calls.length === 0 && !isCutShort;
  // An empty reply would not do: a client that sends its answers by itself would send them again at once.
  if (!answers && (!last || isAnswered || outline.pending.length > 0)) {
    const problem = "the request has no new user message, and answers no pending call";
    throw new AgentError("invalid_input", request.decisions.size > 0 ? STALE_ANSWER : problem);
  }
  return {
    run: agent.resume(context, { ...options, ...answers }),
    // The client has nothing of the reply to its question.
    resumed:
      request.question?.isLatest && last?.role === "user"
        ? undefined
        : calls.map((call) => withDecision(call, request)),
    usedBefore: outline.used,
  };
}

/** Whether it is the text that `keepPartial` kept of an aborted reply. */
function isPartial(message: RunMetadata | undefined): boolean {
  return message?.ending?.status === "aborted" && message.ending.finishReason === "other";
}

export function findQuestion({ messages }: Outline, id: string | undefined): Asked | undefined {
  for (const message of messages) {
    if (message.role === "user" && message.id === id) return message;
  }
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
