// Reads a `RunAgentInput`. Its `tools`, `context` and `state` are the client's word, and so are not read.

import { toolContent } from "../../tool-content.js";
import type { Message, Part, ToolCall } from "../../types/messages.js";
import { filePart, fromParts, fromText, readArgs } from "../content.js";
import type { ClientRequest } from "../protocol.js";
import * as shape from "../shape.js";
import { EventWriter } from "./write.js";

type Fields = shape.Fields;

const UNSENT_ROLES: unknown[] = ["system", "developer", "activity", "reasoning"];

export function readRequest(body: unknown): ClientRequest {
  const fields = shape.object(body, "the body");
  const threadId = shape.identifier(fields.threadId, "threadId");
  const runId = shape.identifier(fields.runId, "runId");
  const messages = shape.objects(fields.messages, "messages");
  const asked = shape.lastIndexOfRole(messages, "user");
  const isLatest = asked > shape.lastIndexOfRole(messages, "assistant", "tool");
  return {
    conversationId: threadId,
    question: readQuestion(messages[asked], `messages[${asked}]`, isLatest),
    decisions: readDecisions(fields.resume ?? []),
    results: readResults(messages, asked + 1),
    history: () => messages.flatMap((message, index) => readMessage(message, `messages[${index}]`)),
    writer: (send) => new EventWriter(send, { threadId, runId }, messages),
  };
}

function readQuestion(
  message: Fields | undefined,
  path: string,
  isLatest: boolean,
): ClientRequest["question"] {
  if (!message) return;
  const content = readContent(message.content, `${path}.content`);
  if (content.length === 0) throw shape.malformed(`${path}.content`, "some text or a file");
  return { id: shape.identifier(message.id, `${path}.id`), content, isLatest };
}

function readDecisions(resume: unknown): ClientRequest["decisions"] {
  const decisions = new Map();
  for (const [index, { interruptId, status, payload }] of shape.objects(resume, "resume").entries()) {
    const path = `resume[${index}]`;
    if (status !== "resolved" && status !== "cancelled") {
      throw shape.malformed(`${path}.status`, "resolved or cancelled");
    }
    const given = typeof payload === "boolean" ? { approved: payload } : (payload ?? {});
    const decision = status === "resolved" ? shape.decision(given, `${path}.payload`) : { approved: false };
    decisions.set(interruptId, decision);
  }
  return decisions;
}

function readResults(messages: Fields[], from: number): ClientRequest["results"] {
  const results = new Map();
  for (const [index, message] of messages.entries()) {
    if (index < from || message.role !== "tool") continue;
    const error = shape.optionalText(message.error, `messages[${index}].error`);
    const content = readContent(message.content ?? "", `messages[${index}].content`);
    const value = typeof content === "string" ? readValue(content) : toolContent(content.map(withoutUrl));
    results.set(message.toolCallId, error ? new Error(error) : value);
  }
  return results;
}

/** A result passes no `beforeRun`, where a server can refuse the URLs that its provider would fetch. */
function withoutUrl(part: Part): Part {
  return part.type !== "text" && part.url?.startsWith("http") ? { type: "text", text: part.url } : part;
}

/** A result can only come as text, but a tool's `output` schema wants the value. */
function readValue(content: string): unknown {
  return /^\s*[[{]/.test(content) ? readArgs(content) : fromText(content);
}

function readMessage(message: Fields, path: string): Message[] {
  const { role } = message;
  if (UNSENT_ROLES.includes(role)) return [];
  if (role === "user") return [{ role, content: readContent(message.content, `${path}.content`) }];
  if (role === "tool") {
    const error = shape.optionalText(message.error, `${path}.error`);
    const content = error || readContent(message.content ?? "", `${path}.content`);
    const toolCallId = shape.text(message.toolCallId, `${path}.toolCallId`);
    return [{ role, toolCallId, content, isError: Boolean(error) }];
  }
  if (role !== "assistant") throw shape.malformed(`${path}.role`, "one of AG-UI's roles");
  const content = shape.optionalText(message.content, `${path}.content`) ?? "";
  const calls = shape.objects(message.toolCalls ?? [], `${path}.toolCalls`);
  const toolCalls = calls.map((call, index) => readCall(call, `${path}.toolCalls[${index}]`));
  return content || toolCalls.length > 0 ? [{ role, content, toolCalls }] : [];
}

function readCall(call: Fields, path: string): ToolCall {
  const called = shape.object(call.function, `${path}.function`);
  return {
    id: shape.text(call.id, `${path}.id`),
    name: shape.text(called.name, `${path}.function.name`),
    args: readArgs(shape.text(called.arguments, `${path}.function.arguments`)),
  };
}

function readContent(content: unknown, path: string): string | Part[] {
  if (typeof content === "string") return content;
  return fromParts(shape.objects(content, path).map((part, index) => readPart(part, `${path}[${index}]`)));
}

function readPart(part: Fields, path: string): Part {
  if (part.type === "text") return { type: "text", text: shape.text(part.text, `${path}.text`) };
  const { type, value, mimeType } = shape.object(part.source, `${path}.source`);
  if (type !== "data" && type !== "url") throw shape.malformed(`${path}.source.type`, "data or url");
  // The protocol lets a URL come without a type, and providers fetch an image by its URL alone.
  const given = mimeType ?? (part.type === "image" && type === "url" ? "image/jpeg" : undefined);
  const name = Object(part.metadata).filename;
  return filePart(shape.text(given, `${path}.source.mimeType`), {
    [type]: (type === "url" ? shape.fileUrl : shape.text)(value, `${path}.source.value`),
    name: typeof name === "string" ? name : undefined,
  });
}
