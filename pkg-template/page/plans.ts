// Decides what each action means for the history as it stands when the action's turn comes.

import { isObject } from "../bridge/encode.js";
import { filesOf, fromParts, toParts } from "../chat/content.js";
import { readTranscript, type ShownQuestion } from "../chat/transcript.js";
import type { AgentContext } from "../context.js";
import { AgentError } from "../errors.js";
import type { Part } from "../types/messages.js";
import type { Answers } from "../types/options.js";
import type { Pending } from "../types/pending.js";
import { toChatMessages } from "./messages.js";

/** A user's message that is not recorded yet. */
export interface Outgoing {
  id: string;
  content: string | Part[];
  /** The id of the message that it is an edit of. */
  replaces?: string;
}

/** With neither `question` nor `answers`, nothing runs. */
export interface Plan {
  /** Where the head moves first. */
  from?: string;
  question?: Outgoing & { scopes?: string[] };
  answers?: Answers;
}

export function newOutgoing(content: string | Part[], replaces?: string): Outgoing {
  const isParts = Array.isArray(content) && content.every(isObject);
  if (typeof content !== "string" && !isParts) {
    throw new AgentError("invalid_input", "a message must be a string or an array of parts");
  }
  if (toParts(content).every((part) => part.type === "text" && !String(part.text ?? "").trim())) {
    throw new AgentError("invalid_input", "a message needs some text or a file");
  }
  return { id: newId(), content: isParts ? content.map((part) => ({ ...part })) : content, replaces };
}

export function planMessage(context: AgentContext, message: Outgoing): Plan {
  if (message.replaces === undefined) return { question: message };
  const { question, isNamed } = findQuestion(context, message.replaces);
  if (!isNamed) throw new AgentError("invalid_input", "only a user's message can be edited");
  const files = typeof message.content === "string" ? filesOf(toParts(question.content)) : [];
  const content = fromParts([...files, ...toParts(message.content)]);
  return planReplacement(question, { ...message, content });
}

export function planRegenerate(context: AgentContext, messageId: string | undefined): Plan {
  const { question, isLast } = findQuestion(context, messageId);
  // With no reply to keep, a new branch would hold nothing but the same question.
  if (isLast) return { answers: {} };
  return planReplacement(question, { id: newId(), content: question.content });
}

export function planAnswer(context: AgentContext, id: string, kind: Pending["kind"], answer: unknown): Plan {
  const pending = context.pending.find((waiting) => waiting.id === id);
  if (!pending) {
    const advice = "It may have been answered already, perhaps in another tab. Pass an id from pending.";
    throw new AgentError("invalid_input", `No call is waiting under the id "${id}". ${advice}`);
  }
  const isDenial = kind === "approval" && isObject(answer) && answer.approved === false;
  if (pending.kind !== kind && !isDenial) {
    const wanted = kind === "approval" ? "a result: use respond" : "a decision: use approve or deny";
    throw new AgentError("invalid_input", `the call of "${pending.name}" waits for ${wanted}`);
  }
  return { answers: { [kind === "approval" ? "decisions" : "results"]: { [id]: answer } } };
}

/** The user's message that has this id, or that the reply with this id answers. Default: the last one. */
function findQuestion(context: AgentContext, id: string | undefined) {
  const { messages } = readTranscript(context);
  const named =
    id === undefined ? messages.length - 1 : toChatMessages(messages).findIndex((it) => it.id === id);
  for (let index = named; index >= 0; index--) {
    const question = messages[index];
    if (question?.role === "user") {
      return { question, isNamed: index === named, isLast: index === messages.length - 1 };
    }
  }
  const problem = id === undefined ? "has no user's message" : `has no user's message for the id "${id}"`;
  throw new AgentError("invalid_input", `the current branch ${problem}`);
}

function planReplacement(replaced: ShownQuestion, question: Outgoing): Plan {
  return { from: replaced.before, question: { ...question, scopes: replaced.scopes } };
}

/** `crypto.randomUUID` is missing from a page that is not served over HTTPS. */
function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
