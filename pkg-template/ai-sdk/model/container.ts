// Claude runs code in a container, which a later request has to name in order to go on in it.

import type { Message } from "../../types/messages.js";
import { readNative } from "./layout.js";
import type { Container, Metadata } from "./specification.js";

/** Since their versions of 2026, search and fetch run code too. */
const RUNS_CODE = /^anthropic\.(code_execution|web_(search|fetch)_(?!2025))/;

/** `tools` are those of the request. */
export function readContainer(metadata: Metadata | undefined, tools: unknown[]): Container | undefined {
  const { id, expiresAt } = Object(metadata?.anthropic?.container);
  return typeof id === "string" ? { id, expiresAt, tools: toolsThatRunCode(tools) } : undefined;
}

/** The caller's `providerOptions`, with the conversation's container unless they name one. */
export function withContainer(
  options: Metadata | undefined,
  messages: Message[],
  tools: unknown[],
): Metadata | undefined {
  const container = usableContainer(messages);
  const offered = toolsThatRunCode(tools);
  // Anthropic refuses a container without a tool to use it. And code may wait in it whose tool is no longer cleared.
  if (!container || offered.length === 0 || container.tools?.some((id) => !offered.includes(id)))
    return options;
  const own = Object(options?.anthropic?.container);
  return {
    ...options,
    anthropic: { ...options?.anthropic, container: { ...own, id: own.id ?? container.id } },
  };
}

function toolsThatRunCode(tools: unknown[]): string[] {
  return tools.map((tool) => String(Object(tool).id)).filter((id) => RUNS_CODE.test(id));
}

/** Code may be waiting in a container of this turn, so only that of an earlier turn is given up once it expires. */
function usableContainer(messages: Message[]): Container | undefined {
  let isThisTurn = true;
  for (const message of [...messages].reverse()) {
    if (message.role === "user") isThisTurn = false;
    const container = message.role === "assistant" && readNative(message.native).container;
    if (container) return isThisTurn || Date.parse(container.expiresAt) > Date.now() ? container : undefined;
  }
  return undefined;
}
