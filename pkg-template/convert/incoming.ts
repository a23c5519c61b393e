// What the converters from other libraries' messages share.

import type { Fields } from "../bridge/encode.js";
import { malformed, objects } from "../chat/shape.js";
import { AgentError } from "../errors.js";
import type { Message } from "../types/messages.js";

/** Each key is a field that only another form of message has, and its value says what to do. */
type Advice = Record<string, string>;

const ADVICE: Advice = {
  toolCalls: "this message is agentfold's own, and needs no conversion",
  toolCallId: "this message is agentfold's own, and needs no conversion",
  parts:
    "this is a UIMessage, so pass it through the AI SDK's convertToModelMessages, and then fromModelMessages",
};

/** Refuses messages of another form, since ignoring their fields would lose calls or text. */
export function incomingMessages(messages: unknown, advice: Advice): Fields[] {
  const list = objects(messages, "messages");
  const strayFields = Object.entries({ ...ADVICE, ...advice });
  for (const [index, message] of list.entries()) {
    const stray = strayFields.find(([field]) => message[field] != null);
    if (stray)
      throw new AgentError("invalid_input", `messages[${index}].${stray[0]} is unknown: ${stray[1]}`);
  }
  return list;
}

export function readScopes(scopes: unknown, path: string): string[] {
  if (scopes == null) return [];
  if (Array.isArray(scopes) && scopes.every((scope) => typeof scope === "string")) return scopes;
  throw malformed(path, "an array of strings");
}

export function withScopes(message: Message, scopes: string[]): Message {
  return scopes.length > 0 ? { ...message, scopes: [...new Set(scopes)] } : message;
}

export function notOneOf(path: string, allowed: string, given: unknown): AgentError {
  return malformed(path, `one of ${allowed}, not ${JSON.stringify(given)}`);
}
