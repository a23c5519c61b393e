import { type Fields, isObject } from "../bridge/encode.js";
import { textOf, toParts } from "../chat/content.js";
import { malformed, object, objects, optionalText, text } from "../chat/shape.js";
import { readFile, uploadedFileRefusal } from "../convert/files.js";
import { incomingMessages, notOneOf, readScopes, withScopes } from "../convert/incoming.js";
import { AgentError } from "../errors.js";
import type { AssistantMessage, Message, Part, Source, ToolCall } from "../types/messages.js";
import type { GivenOpenAIMessage } from "./types.js";

const AI_SDK_FIELDS = {
  providerOptions: `this message is the AI SDK's, so use fromModelMessages from "agentfold/ai-sdk"`,
};

/**
 * Converts messages of OpenAI's Chat Completions API, from requests or responses, for `new AgentContext` or
 * `agent.run`. Throws `invalid_input` with the path of anything that it cannot read, such as a `file_id`.
 */
export function fromOpenAIMessages<Given extends GivenOpenAIMessage>(messages: readonly Given[]): Message[] {
  const converted: Message[] = [];
  for (const [index, message] of incomingMessages(messages, AI_SDK_FIELDS).entries()) {
    const path = `messages[${index}]`;
    const read = readMessage(message, index, converted.at(-1));
    converted.push(withScopes(read, readScopes(message.scopes, `${path}.scopes`)));
  }
  return converted;
}

function readMessage(message: Fields, index: number, previous: Message | undefined): Message {
  const path = `messages[${index}]`;
  const { role, content } = message;
  switch (role) {
    case "system":
    case "developer":
      return { role: "system", content: textOf(readTextParts(content, `${path}.content`)) };
    case "user":
      return { role, content: readContent(content, `${path}.content`) };
    case "assistant":
      return readReply(message, index);
    case "tool": {
      const toolCallId = text(message.tool_call_id, `${path}.tool_call_id`);
      return { role, toolCallId, content: readContent(content ?? "", `${path}.content`) };
    }
    case "function": {
      const calls = previous?.role === "assistant" ? previous.toolCalls : undefined;
      const call = calls?.find(({ name }) => name === message.name);
      if (!call) throw malformed(path, "right after the function_call that it answers");
      return { role: "tool", toolCallId: call.id, content: text(content ?? "", `${path}.content`) };
    }
    default:
      throw notOneOf(`${path}.role`, "system, developer, user, assistant, tool, function", role);
  }
}

function readContent(content: unknown, path: string): string | Part[] {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) throw malformed(path, "a string or an array of parts");
  return objects(content, path).map((part, index) => readPart(part, `${path}[${index}]`));
}

function readTextParts(content: unknown, path: string): Extract<Part, { type: "text" }>[] {
  return toParts(readContent(content, path)).map((part, index) => {
    if (part.type !== "text") throw malformed(`${path}[${index}]`, "text");
    return part;
  });
}

function readPart(part: Fields, path: string): Part {
  switch (part.type) {
    case "text":
    case "refusal":
      return { type: "text", text: text(part[part.type], `${path}.${part.type}`) };
    case "image_url":
      return readImage(part, path);
    case "input_audio": {
      const audio = object(part.input_audio, `${path}.input_audio`);
      const format = text(audio.format, `${path}.input_audio.format`);
      const mediaType = format === "mp3" ? "audio/mpeg" : `audio/${format}`;
      return readFile(audio.data, `${path}.input_audio.data`, { mediaType });
    }
    case "file": {
      const file = object(part.file, `${path}.file`);
      if (file.file_data == null && file.file_id != null) throw uploadedFileRefusal(`${path}.file.file_id`);
      const name = optionalText(file.filename, `${path}.file.filename`);
      return readFile(file.file_data, `${path}.file.file_data`, { name });
    }
    default:
      throw notOneOf(`${path}.type`, "text, refusal, image_url, input_audio, file", part.type);
  }
}

function readReply(message: Fields, index: number): AssistantMessage {
  const path = `messages[${index}]`;
  const reply: AssistantMessage = { role: "assistant", content: readReplyText(message, path) };

  const calls = objects(message.tool_calls ?? [], `${path}.tool_calls`).map((call, position) =>
    readCall(call, `${path}.tool_calls[${position}]`),
  );
  if (message.function_call != null) {
    calls.push({
      id: `function_call_${index}`,
      ...readFunction(message.function_call, `${path}.function_call`),
    });
  }
  if (calls.length > 0) reply.toolCalls = calls;

  const field = message.reasoning_content ? "reasoning_content" : "reasoning";
  const reasoning = optionalText(message[field], `${path}.${field}`);
  if (reasoning) reply.reasoning = reasoning;

  const sources = readCitations(message.annotations ?? [], `${path}.annotations`);
  if (sources.length > 0) reply.sources = sources;

  // OpenRouter's field for the images that a model made.
  const images = objects(message.images ?? [], `${path}.images`);
  if (images.length > 0) {
    reply.files = images.map((image, position) => readImage(image, `${path}.images[${position}]`));
  }
  return reply;
}

/** One source for each page, however often it is cited. */
function readCitations(annotations: unknown, path: string): Source[] {
  const sources = new Map<string, Source>();
  for (const [index, annotation] of objects(annotations, path).entries()) {
    if (annotation.type !== "url_citation") continue;
    const place = `${path}[${index}].url_citation`;
    const citation = object(annotation.url_citation, place);
    const url = text(citation.url, `${place}.url`);
    const title = optionalText(citation.title, `${place}.title`);
    const passage = optionalText(citation.content, `${place}.content`);
    sources.set(url, {
      url,
      ...(title && { title }),
      ...(passage && { text: passage }),
      ...sources.get(url),
    });
  }
  return [...sources.values()];
}

function readImage(part: Fields, path: string): Part {
  const { url } = object(part.image_url, `${path}.image_url`);
  return readFile(url, `${path}.image_url.url`, { mediaType: "image/*" });
}

function readReplyText({ content, refusal, audio }: Fields, path: string): string {
  const pieces = readTextParts(content ?? "", `${path}.content`).map((part) => part.text);
  const written = pieces.join("") + (optionalText(refusal, `${path}.refusal`) ?? "");
  if (written || audio == null) return written;
  const { transcript } = object(audio, `${path}.audio`);
  if (typeof transcript === "string") return transcript;
  const advice = "a reply's audio is not kept, so put its transcript in content";
  throw new AgentError("invalid_input", `${path}.audio has no transcript: ${advice}`);
}

function readCall(call: Fields, path: string): ToolCall {
  const id = text(call.id, `${path}.id`);
  if (call.type !== "custom") return { id, ...readFunction(call.function, `${path}.function`) };
  // Free text would be sent back as `{}`, since providers take only an object as arguments.
  const { name, input } = object(call.custom, `${path}.custom`);
  return {
    id,
    name: text(name, `${path}.custom.name`),
    args: { input: text(input, `${path}.custom.input`) },
  };
}

function readFunction(given: unknown, path: string): Omit<ToolCall, "id"> {
  const called = object(given, path);
  const json = optionalText(called.arguments, `${path}.arguments`);
  return { name: text(called.name, `${path}.name`), args: readArguments(json || "{}") };
}

/** They stay the model's text unless they are an object that JavaScript holds exactly. */
function readArguments(json: string): unknown {
  let isExact = true;
  try {
    const args = JSON.parse(json, (_key, value) => {
      if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) isExact = false;
      return value;
    });
    return isExact && isObject(args) ? args : json;
  } catch {
    return json;
  }
}
