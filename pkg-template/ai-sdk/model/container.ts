// Claude runs code in a container, which a later request has to name in order to go on in it.

import type { Message } from "../../types/messages.js";
import { readNative } from "./layout.js";
import type { Container, Metadata } from "./specification.js";

export function readContainer(metadata: Metadata | undefined): Container | undefined {
  const { id, expiresAt } = Object(metadata?.anthropic?.container);
  return typeof id === "string" ? { id, expiresAt } : undefined;
}

/** The caller's `providerOptions`, with the conversation's container unless they name one. */
export function withContainer(
  options: Metadata | undefined,
  messages: Message[],
  tools: unknown[],
): Metadata | undefined {
  // Anthropic refuses a container in a request that has no tool to use it.
  const runsCode = tools.some((tool) => String(Object(tool).id).startsWith("anthropic.code_execution"));
  const id = runsCode ? usableContainer(messages) : undefined;
  if (id === undefined) return options;
  const own = Object(options?.anthropic?.container);
  return { ...options, anthropic: { ...options?.anthropic, container: { ...own, id: own.id ?? id } } };
}

/** Code may be waiting in a container of this turn, so only that of an earlier turn is given up once it expires. */
function usableContainer(messages: Message[]): string | undefined {
  let isThisTurn = true;
  for (const message of [...messages].reverse()) {
    if (message.role === "user") isThisTurn = false;
    const container = message.role === "assistant" && readNative(message.native).container;
    if (container)
      return isThisTurn || Date.parse(container.expiresAt) > Date.now() ? container.id : undefined;
  }
  return undefined;
}
