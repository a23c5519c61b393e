// Reads a `RunAgentInput`. Its `tools`, `context` and `state` are the client's word, and so are not read.
// The protocol has a producer skip the parts that it cannot use and the roles that it does not know.

import type { Fields } from "../../bridge/encode.js";
import { toolContent } from "../../tool-content.js";
import type { Message, Part, ToolCall } from "../../types/messages.js";
import { filePart, fromParts, fromText, readArgs } from "../content.js";
import { JsonAllowance } from "../json-allowance.js";
import { withoutBlockedTurns } from "../metadata.js";
import type { ClientRequest } from "../protocol.js";
import * as shape from "../shape.js";
import { EventWriter } from "./write.js";

const MEDIA_TYPES: unknown[] = ["image", "audio", "video", "document"];

export function readRequest(body: unknown): ClientRequest {
  const fields = shape.object(body, "the body");
  const threadId = shape.identifier(fields.threadId, "threadId");
  const runId = shape.identifier(fields.runId, "runId");
  const messages = shape.objects(fields.messages, "messages");
  const asked = shape.lastIndexOfRole(messages, "user");
  const isLatest = asked > shape.lastIndexOfRole(messages, "assistant", "tool");
  const question = readQuestion(messages[asked], `messages[${asked}]`, isLatest);
  return {
    question,
    decisions: readDecisions(fields.resume ?? []),
    results: readResults(messages, asked + 1),
    history: () =>
      withoutBlockedTurns(messages).flatMap(([index, message]) => readMessage(message, `messages[${index}]`)),
    writer: (send) => new EventWriter(send, { threadId, runId }, messages, question?.id),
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
  const allowance = new JsonAllowance();
  for (const [index, message] of messages.entries()) {
    if (index < from || message.role !== "tool") continue;
    const error = shape.optionalText(message.error, `messages[${index}].error`);
    const content = readContent(message.content ?? "", `messages[${index}].content`);
    const value =
      typeof content === "string" ? readValue(content, allowance) : toolContent(content.map(withoutUrl));
    results.set(message.toolCallId, error ? new Error(error) : value);
  }
  return results;
}

/** A result passes no `beforeRun`, where a server can refuse the URLs that its provider would fetch. */
function withoutUrl(part: Part): Part {
  return part.type !== "text" && part.url?.startsWith("http") ? { type: "text", text: part.url } : part;
}

/** A result can only come as text, but a tool's `output` schema wants the value. */
function readValue(content: string, allowance: JsonAllowance): unknown {
  return /^\s*[[{]/.test(content) ? readArgs(content, allowance) : fromText(content, allowance);
}

function readMessage(message: Fields, path: string): Message[] {
  const role = shape.text(message.role, `${path}.role`);
  if (role === "user") {
    const content = readContent(message.content, `${path}.content`);
    return content === "" ? [] : [{ role, content }];
  }
  if (role === "tool") {
    const error = shape.optionalText(message.error, `${path}.error`);
    const content = error || readContent(message.content ?? "", `${path}.content`);
    const toolCallId = shape.text(message.toolCallId, `${path}.toolCallId`);
    return [{ role, toolCallId, content, isError: Boolean(error) }];
  }
  if (role !== "assistant") return [];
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
    args: shape.text(called.arguments, `${path}.function.arguments`) || {},
  };
}

function readContent(content: unknown, path: string): string | Part[] {
  if (typeof content === "string") return content;
  const parts = shape.objects(content, path).flatMap((part, index) => readPart(part, `${path}[${index}]`));
  return parts.length === 0 ? "" : fromParts(parts);
}

function readPart(part: Fields, path: string): Part[] {
  const kind = shape.text(part.type, `${path}.type`);
  if (kind === "text") return [{ type: "text", text: shape.text(part.text, `${path}.text`) }];
  return MEDIA_TYPES.includes(kind) ? readMedia(part, path) : [];
}

function readMedia(part: Fields, path: string): Part[] {
  const { type, value, mimeType } = shape.object(part.source, `${path}.source`);
  // A provider's handle would be read under the server's account.
  if (type === "file") return [];
  if (type !== "data" && type !== "url") throw shape.malformed(`${path}.source.type`, "data, url or file");
  const source = (type === "url" ? shape.fileUrl : shape.text)(value, `${path}.source.value`);
  // A URL may come without a type, and only an image can be fetched by its URL alone.
  const isUntyped = type === "url" && mimeType == null;
  if (isUntyped && part.type !== "image") return [];
  const mediaType = isUntyped ? "image/jpeg" : shape.text(mimeType, `${path}.source.mimeType`);
  const { filename } = Object(part.metadata);
  return [filePart(mediaType, { [type]: source, name: typeof filename === "string" ? filename : undefined })];
}
