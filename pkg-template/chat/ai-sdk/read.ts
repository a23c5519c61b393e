// Reads a request of `useChat`: `{ id, messages }`, each message being `{ id, role, parts }`.

import type { Fields } from "../../bridge/encode.js";
import type { Message, Part, ToolCall, ToolMessage } from "../../types/messages.js";
import { type FilePart, filePart, fromParts, toText } from "../content.js";
import { base64Of } from "../made-files.js";
import { endingOf, withoutBlockedTurns } from "../metadata.js";
import type { ClientRequest } from "../protocol.js";
import * as shape from "../shape.js";
import { isProviderPart } from "./provider-parts.js";
import { UiWriter } from "./write.js";

export function readRequest(body: unknown): ClientRequest {
  const fields = shape.object(body, "the body");
  const messages = shape.objects(fields.messages, "messages");
  const asked = shape.lastIndexOfRole(messages, "user");
  const replied = shape.lastIndexOfRole(messages, "assistant");
  const question = readQuestion(messages[asked], `messages[${asked}]`, asked > replied);
  const path = `messages[${replied}].parts`;
  const parts = replied > asked ? shape.objects(messages[replied]?.parts, path) : [];
  return {
    question,
    ...readAnswers(parts.filter(isToolPart), `${path}[]`),
    history: () =>
      withoutBlockedTurns(messages).flatMap(([index, message]) => readMessage(message, `messages[${index}]`)),
    writer: (send, isNew) =>
      new UiWriter(
        send,
        isNew ? { questionId: question?.id } : { hasEnding: Boolean(endingOf(messages.at(-1))), parts },
      ),
  };
}

function readQuestion(
  message: Fields | undefined,
  path: string,
  isLatest: boolean,
): ClientRequest["question"] {
  if (!message) return;
  const id = message.id == null ? undefined : shape.identifier(message.id, `${path}.id`);
  return { id, content: readContent(message, path), isLatest };
}

function readAnswers(calls: Fields[], path: string): Pick<ClientRequest, "decisions" | "results"> {
  const decisions = new Map();
  const results = new Map();
  for (const { state, toolCallId, approval, output, errorText, preliminary } of calls) {
    if (state === "approval-responded") {
      const decision = shape.decision(approval, `${path}.approval`);
      decisions.set((approval as Fields).id, decision);
    }
    if (state === "output-available" && !preliminary) results.set(toolCallId, output);
    if (state === "output-error") results.set(toolCallId, new Error(toText(errorText)));
  }
  return { decisions, results };
}

function readMessage(message: Fields, path: string): Message[] {
  if (message.role === "system") return [];
  if (message.role === "user") return [{ role: "user", content: readContent(message, path) }];
  if (message.role !== "assistant") throw shape.malformed(`${path}.role`, "user, assistant or system");
  const steps: Fields[][] = [[]];
  for (const part of shape.objects(message.parts, `${path}.parts`)) {
    if (part.type === "step-start") steps.push([]);
    else steps.at(-1)?.push(part);
  }
  return steps.flatMap((parts) => readStep(parts, `${path}.parts[]`));
}

/** Parts that only a UI has a use for are left out. */
function readContent(message: Fields, path: string): string | Part[] {
  const parts = shape.objects(message.parts, `${path}.parts`).flatMap((part, index): Part[] => {
    const at = `${path}.parts[${index}]`;
    if (part.type === "text") return [{ type: "text", text: shape.text(part.text, `${at}.text`) }];
    return part.type === "file" ? [readFile(part, at)] : [];
  });
  // A file that is sent alone comes with an empty text.
  const said = parts.filter((part) => part.type !== "text" || part.text !== "");
  if (said.length === 0) throw shape.malformed(`${path}.parts`, "a list with some text or a file");
  return fromParts(said);
}

function readFile({ mediaType, url, filename }: Fields, path: string): FilePart {
  // A browser gives no type to a file whose extension it does not know.
  return filePart(shape.text(mediaType, `${path}.mediaType`) || "application/octet-stream", {
    url: shape.fileUrl(url, `${path}.url`),
    name: shape.optionalText(filename, `${path}.filename`),
  });
}

function readStep(parts: Fields[], path: string): Message[] {
  const joined = (type: string) =>
    parts.flatMap((part) => (part.type === type ? [shape.text(part.text, `${path}.text`)] : [])).join("");
  const made = parts.filter((part) => isToolPart(part) && part.state !== "input-streaming");
  const toolCalls = made.map((part) => readCall(part, path));
  // Each repeat would get its own copy of the call's files.
  if (new Set(toolCalls.map(({ id }) => id)).size < toolCalls.length) {
    throw shape.malformed(`${path}.toolCallId`, "unique within its step");
  }
  const content = joined("text");
  const files = filesByCall(parts);
  const madeFiles = (files.get(undefined) ?? []).flatMap(readMadeFile);
  if (!content && toolCalls.length === 0 && madeFiles.length === 0) return [];
  const results = made.flatMap((part) => readResult(part, files.get(part.toolCallId) ?? [], path));
  const reply = { role: "assistant", content, reasoning: joined("reasoning"), toolCalls } as const;
  return [madeFiles.length > 0 ? { ...reply, files: madeFiles } : reply, ...results];
}

/** A file at a URL is left out: the provider would fetch it, and a hook that checks URLs looks only at the user's. */
function readMadeFile({ mediaType, url }: Fields): FilePart[] {
  const data = typeof url === "string" && base64Of(url);
  return data && typeof mediaType === "string" && mediaType ? [filePart(mediaType, { data })] : [];
}

function readCall({ type, toolCallId, toolName, input }: Fields, path: string): ToolCall {
  const name = type === "dynamic-tool" ? toolName : String(type).slice("tool-".length);
  const id = shape.text(toolCallId, `${path}.toolCallId`);
  return { id, name: shape.text(name, `${path}.toolName`), args: input ?? {} };
}

function readResult(call: Fields, files: Fields[], path: string): ToolMessage[] {
  const result = { role: "tool", toolCallId: call.toolCallId as string } as const;
  if (call.state === "output-error") return [{ ...result, content: toText(call.errorText), isError: true }];
  // What is preliminary is a tool's progress, which no model gets.
  if (call.state !== "output-available" || call.preliminary) return [];
  const text = toText(call.output);
  const said: Part[] = text || files.length === 0 ? [{ type: "text", text }] : [];
  return [{ ...result, content: fromParts([...said, ...files.map((file) => readFile(file, path))]) }];
}

/** A step's files, by the id of the call that gave them. Those that the model made have none. */
function filesByCall(parts: Fields[]): Map<unknown, Fields[]> {
  const files = new Map<unknown, Fields[]>();
  for (const file of parts.filter(({ type }) => type === "file")) {
    const callId = Object(file.providerMetadata).agentfold?.toolCallId;
    const ofCall = files.get(callId) ?? [];
    ofCall.push(file);
    files.set(callId, ofCall);
  }
  return files;
}

/** A provider's call is none: no client answers it, and no model gets it as a call of the agent's tools. */
function isToolPart(part: Fields): boolean {
  if (isProviderPart(part)) return false;
  const { type } = part;
  return type === "dynamic-tool" || (typeof type === "string" && type.startsWith("tool-"));
}
