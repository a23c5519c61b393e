import type { Fields } from "../../bridge/encode.js";
import { stringify } from "../../bridge/stringify.js";
import { malformed, objects, optionalText, text } from "../../chat/shape.js";
import { readFile } from "../../convert/files.js";
import { incomingMessages, notOneOf, readScopes, withScopes } from "../../convert/incoming.js";
import type { AssistantMessage, Message, Part, Source, ToolCall } from "../../types/messages.js";
import { generatedImageData } from "../model/made-files.js";
import { denial, readFilePart, readOutput, readParts } from "./read-content.js";
import type { GivenModelMessage } from "./types.js";

const USE_OPENAI = `this message is OpenAI's, so use fromOpenAIMessages from "agentfold/openai"`;
const OPENAI_FIELDS = {
  tool_calls: USE_OPENAI,
  tool_call_id: USE_OPENAI,
  function_call: USE_OPENAI,
  refusal: USE_OPENAI,
};

/**
 * Converts messages of AI SDK 5, 6 or 7 for `new AgentContext` or `agent.run`. What only a provider can read
 * is left out, such as `providerOptions` and the calls that the provider ran. Throws `invalid_input` with the
 * path of anything else that agentfold cannot hold, such as the id of an uploaded file.
 */
export function fromModelMessages<Given extends GivenModelMessage>(messages: readonly Given[]): Message[] {
  const reader = new HistoryReader();
  for (const [index, message] of incomingMessages(messages, OPENAI_FIELDS).entries()) {
    reader.read(message, `messages[${index}]`);
  }
  return reader.finish();
}

class HistoryReader {
  readonly #messages: Message[] = [];
  /** The ids of the calls that a provider ran itself. */
  readonly #providerCalls = new Set<unknown>();
  /** For each approval's id, the id of its call. */
  readonly #approvals = new Map<unknown, string>();
  /** The ids of the last reply's calls that have no result yet. */
  readonly #openCalls = new Set<string>();
  /** By call id. The AI SDK writes a denied call's result only when it runs again, so one may never come. */
  readonly #denials = new Map<string, Message>();

  read(message: Fields, path: string): void {
    const { role, content } = message;
    const scopes = scopesOf(message, path);
    if (role === "tool") {
      for (const [index, part] of objects(content, `${path}.content`).entries()) {
        this.#readAnswer(part, `${path}.content[${index}]`, scopes);
      }
      return;
    }
    this.#endStep();
    this.#messages.push(withScopes(this.#readTurn(message, path), scopes));
  }

  finish(): Message[] {
    this.#endStep();
    return this.#messages;
  }

  #readTurn(message: Fields, path: string): Message {
    const { role, content } = message;
    switch (role) {
      case "system":
        return { role, content: text(content, `${path}.content`) };
      case "user":
        return {
          role,
          content: typeof content === "string" ? content : readParts(content, `${path}.content`),
        };
      case "assistant": {
        const reply = this.#readReply(content, `${path}.content`);
        const { native, sources } = extrasOf(message);
        if (sources != null)
          reply.sources = objects(sources, `${path}.providerOptions.agentfold.sources`) as Source[];
        return native == null ? reply : { ...reply, native };
      }
      default:
        throw notOneOf(`${path}.role`, "system, user, assistant, tool", role);
    }
  }

  #readReply(content: unknown, path: string): AssistantMessage {
    if (typeof content === "string") return { role: "assistant", content };
    const reply: AssistantMessage = { role: "assistant", content: "" };
    for (const [index, part] of objects(content, path).entries()) {
      this.#addToReply(reply, part, `${path}[${index}]`);
    }
    return reply;
  }

  #addToReply(reply: AssistantMessage, part: Fields, path: string): void {
    switch (part.type) {
      case "text":
        reply.content += text(part.text, `${path}.text`);
        return;
      case "reasoning":
        if (part.text !== "") reply.reasoning = (reply.reasoning ?? "") + text(part.text, `${path}.text`);
        return;
      case "tool-call":
        this.#addCall(reply, part, path);
        return;
      case "tool-approval-request":
        this.#approvals.set(part.approvalId, text(part.toolCallId, `${path}.toolCallId`));
        return;
      case "tool-result":
        if (this.#openCalls.has(part.toolCallId as string)) {
          throw malformed(path, "in a tool message, since its call is not providerExecuted");
        }
        addFile(reply, readImageResult(part, path));
        return;
      case "reasoning-file":
      case "custom":
        return;
      case "file":
        addFile(reply, readFilePart(part, "data", path));
        return;
      default:
        throw notOneOf(`${path}.type`, "text, reasoning, file, tool-call", part.type);
    }
  }

  #addCall(reply: AssistantMessage, part: Fields, path: string): void {
    const call = readCall(part, path);
    if (part.providerExecuted) {
      this.#providerCalls.add(call.id);
      return;
    }
    // Some servers number their calls anew in each reply.
    this.#providerCalls.delete(call.id);
    this.#openCalls.add(call.id);
    reply.toolCalls ??= [];
    reply.toolCalls.push(call);
  }

  #readAnswer(part: Fields, path: string, messageScopes: string[]): void {
    const scopes = [...messageScopes, ...scopesOf(part, path)];
    if (part.type === "tool-approval-response") {
      const toolCallId = this.#approvals.get(part.approvalId);
      if (part.approved || toolCallId === undefined) return;
      const output = denial(optionalText(part.reason, `${path}.reason`));
      this.#denials.set(toolCallId, withScopes({ role: "tool", toolCallId, ...output }, scopes));
      return;
    }
    if (part.type !== "tool-result") {
      throw notOneOf(`${path}.type`, "tool-result, tool-approval-response", part.type);
    }
    const toolCallId = text(part.toolCallId, `${path}.toolCallId`);
    if (this.#providerCalls.has(toolCallId)) return;
    const output = readOutput(part.output, `${path}.output`);
    this.#openCalls.delete(toolCallId);
    this.#messages.push(withScopes({ role: "tool", toolCallId, ...output }, scopes));
  }

  #endStep(): void {
    for (const [callId, result] of this.#denials) {
      if (this.#openCalls.has(callId)) this.#messages.push(result);
    }
    this.#denials.clear();
    this.#openCalls.clear();
  }
}

function addFile(reply: AssistantMessage, file: Part | undefined): void {
  if (file) reply.files = [...(reply.files ?? []), file];
}

function readImageResult({ toolName, output }: Fields, path: string): Part | undefined {
  const data = generatedImageData(toolName, Object(output).value);
  if (!data) return undefined;
  return readFile(data, `${path}.output.value.result`, { mediaType: "image/*" });
}

function readCall(part: Fields, path: string): ToolCall {
  if (part.input === undefined && part.args !== undefined) {
    throw malformed(path, "a call of AI SDK 5 or later, which has input in place of args");
  }
  const id = text(part.toolCallId, `${path}.toolCallId`);
  // `input` is what the tool's schema made of the arguments, which may be a `Date` or a `BigInt`.
  const args = JSON.parse(stringify(part.input ?? {}));
  return { id, name: text(part.toolName, `${path}.toolName`), args };
}

/** What `toModelMessages` kept on a message or a result. */
function extrasOf({ providerOptions }: Fields): Fields {
  return Object(Object(providerOptions).agentfold);
}

function scopesOf(holder: Fields, path: string): string[] {
  const kept = readScopes(extrasOf(holder).scopes, `${path}.providerOptions.agentfold.scopes`);
  return [...kept, ...readScopes(holder.scopes, `${path}.scopes`)];
}
