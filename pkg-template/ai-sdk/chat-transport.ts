import type { Agent } from "../agent.js";
import { readRequest } from "../chat/ai-sdk/read.js";
import { checkAgent } from "../chat/check-agent.js";
import type { ClientRequest } from "../chat/protocol.js";
import { type Disclosure, Relay } from "../chat/relay.js";
import type { Turn } from "../chat/turn.js";
import type { RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";
import { PageChat } from "./page-chat.js";

/** The value that `chatTransport` returns. Pass it to `useChat` as `transport`. */
export interface AgentTransport {
  sendMessages(request: {
    chatId: string;
    messages: { id: string }[];
    abortSignal?: AbortSignal | undefined;
  }): Promise<ReadableStream<never>>;
  reconnectToStream(): Promise<null>;
}

/** The page holds the agent, so there is nothing to keep from it. */
const SAME_PAGE: Disclosure = { failure: (error) => error, toolError: (text) => text };

/**
 * Lets `useChat` run an agent in the page, with no server. Each chat's history is kept in memory, so a reload
 * loses it. Create the transport once, outside your component.
 */
export function chatTransport<Deps = unknown>(
  agent: Agent<Deps, Schema | undefined>,
  options: Omit<RunOptions<NoInfer<Deps>>, "context" | "signal"> = {},
): AgentTransport {
  const checked = checkAgent(agent);
  const chats = new Map<string, PageChat>();
  return {
    async sendMessages({ chatId, messages, abortSignal: signal }) {
      const request = readRequest({ messages });
      const chat = chats.get(chatId) ?? new PageChat(checked);
      chats.set(chatId, chat);
      const ids = messages.map(({ id }) => id);
      return toChunks(chat.answer(request, ids, { ...options, signal } as RunOptions), request);
    },
    reconnectToStream: async () => null,
  };
}

function toChunks({ run, resumed }: Turn, request: ClientRequest): ReadableStream<never> {
  let isOpen = true;
  return new ReadableStream({
    async start(controller) {
      const send = (chunk: object) => isOpen && controller.enqueue(chunk as never);
      const relay = new Relay(request.writer(send, !resumed), SAME_PAGE, resumed);
      for await (const event of run) {
        relay.take(event);
        if (event.type === "error") break;
      }
      if (isOpen) controller.close();
    },
    cancel() {
      isOpen = false;
      run.abort();
    },
  });
}
