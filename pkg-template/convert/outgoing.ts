// What the converters to other libraries' messages share.

import { isObject } from "../bridge/encode.js";
import { refuseForeignMessages } from "../bridge/foreign.js";
import { type FilePart, filesOf, toParts } from "../chat/content.js";
import { malformed, objects, text } from "../chat/shape.js";
import { AgentError } from "../errors.js";
import type { AssistantMessage, Message, Part } from "../types/messages.js";
import { settleFile } from "./files.js";
import { notOneOf, readScopes } from "./incoming.js";

const ROLES = ["system", "user", "assistant", "tool"];

/** No other library checks labels, so a labelled message leaves only if the caller names its labels. */
export function checkOutgoing(messages: readonly Message[], allowScopes: readonly string[] = []): void {
  if (!Array.isArray(allowScopes)) throw new AgentError("invalid_config", "allowScopes must be an array");
  refuseForeignMessages(messages, "messages");
  for (const [index, message] of objects(messages, "messages").entries()) {
    const path = `messages[${index}]`;
    if (!ROLES.includes(message.role as string))
      throw notOneOf(`${path}.role`, ROLES.join(", "), message.role);
    const scopes = readScopes(message.scopes, `${path}.scopes`);
    const withheld = scopes.find((scope) => !allowScopes.includes(scope));
    if (withheld === undefined) continue;
    const advice = "no other library checks labels, so list it in allowScopes if the message may leave";
    throw new AgentError("scope_violation", `${path} has the scope "${withheld}": ${advice}`);
  }
}

/** The content of the message at `path`, with each file as base64 or at a URL. */
export function outgoingParts(content: string | Part[], path: string): Part[] {
  if (typeof content === "string") return toParts(content);
  if (!Array.isArray(content)) throw malformed(`${path}.content`, "a string or an array of parts");
  objects(content, `${path}.content`);
  return content.map((part, index) => {
    const partPath = `${path}.content[${index}]`;
    if (part.type !== "text") return settleFile(part, partPath);
    return { type: "text", text: text(part.text, `${partPath}.text`) };
  });
}

/** The files of the reply at `path`, each as base64 or at a URL. */
export function outgoingFiles({ files = [] }: AssistantMessage, path: string): FilePart[] {
  objects(files, `${path}.files`);
  return filesOf(files).map((file, index) => settleFile(file, `${path}.files[${index}]`));
}

/** Providers refuse such a reply, and with it every later request of its conversation. */
export function isEmptyReply({ content, toolCalls }: AssistantMessage): boolean {
  return !content?.trim() && !toolCalls?.length;
}

/** Providers take back only an object. `args` is text if it is anything else, or if JavaScript would round it. */
export function argumentsJson(args: unknown): string {
  if (typeof args !== "string") return JSON.stringify(isObject(args) ? args : {});
  try {
    return isObject(JSON.parse(args)) ? args : "{}";
  } catch {
    return "{}";
  }
}
