import type { Agent } from "../agent.js";
import { readRequest } from "../chat/ai-sdk/read.js";
import { checkAgent } from "../chat/check-agent.js";
import { checkExpose, type Expose } from "../chat/expose.js";
import type { ClientRequest, Disclosure } from "../chat/protocol.js";
import { Relay } from "../chat/relay.js";
import type { AgentContext } from "../context.js";
import type { Checked, Needs, OptionsWithDeps } from "../types/deps.js";
import type { AgentEvent } from "../types/events.js";
import type { Accepted } from "../types/hooks.js";
import type { RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";
import { PageChat, type PageTurn } from "./page-chat.js";

/** The value that `chatTransport` returns. Pass it to `useChat` as `transport`. */
export interface AgentTransport {
  sendMessages(request: {
    chatId: string;
    messages: { id: string }[];
    abortSignal?: AbortSignal | undefined;
  }): Promise<ReadableStream<never>>;
  reconnectToStream(): Promise<null>;
}

/** `Needed` is known only for an agent from `withTypes`. */
type TransportOptions<Deps, Needed> = unknown extends Needed
  ? [options?: PerChat<RunOptions<Deps, Schema, Accepted<Deps>["hooks"]>> | undefined]
  : OptionsWithDeps<Checked<PerChat<RunOptions<Needed>>, Needed>, Needed>;

type PerChat<Options> = Omit<Options, "context" | "signal"> & { expose?: Expose };

/** The page holds the agent, so there is nothing to keep from it. */
const SAME_PAGE: Disclosure = { failure: (error) => error, toolError: (text) => text };

/**
 * Lets `useChat` run an agent in the page, with no server. Each chat's history is kept in memory, so a reload
 * loses it. Create the transport once, outside your component. For an agent from `withTypes`, `options` must have
 * its `deps`.
 */
export function chatTransport<Deps = unknown, Needed = unknown>(
  agent: Agent<Deps, Schema | undefined> & Needs<Needed>,
  ...[options]: NoInfer<TransportOptions<Deps, Needed>>
): AgentTransport {
  const checked = checkAgent(agent);
  const { expose, ...settings }: RunOptions & { expose?: Expose } = { ...(options as object) };
  const disclosure = { ...SAME_PAGE, ...checkExpose(expose) };
  const chats = new Map<string, PageChat>();
  return {
    async sendMessages({ chatId, messages, abortSignal: signal }) {
      const request = readRequest({ messages });
      const chat = chats.get(chatId) ?? new PageChat(checked);
      chats.set(chatId, chat);

      const runOptions = { ...settings, signal, $conversationId: chatId };
      return toChunks(chat.answer(request, messages, runOptions), request, disclosure);
    },
    reconnectToStream: async () => null,
  };
}

function toChunks(turn: PageTurn, request: ClientRequest, disclosure: Disclosure): ReadableStream<never> {
  const { run, resumed } = turn;
  let isOpen = true;
  return new ReadableStream({
    async start(controller) {
      const send = (chunk: object) => isOpen && controller.enqueue(chunk as never);
      const relay = new Relay(request.writer(send, !resumed), disclosure, turn);
      let labelCount = 0;
      for await (const event of run) {
        const scopes = labelsAt(event, turn.context);
        // They go on the page's message, so that a chat which starts from saved messages has them again.
        if (scopes.length > labelCount) send({ type: "message-metadata", messageMetadata: { scopes } });
        labelCount = Math.max(labelCount, scopes.length);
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

/** A step's labels come ahead of its text, since the user may stop the reply and keep that text. */
function labelsAt(event: AgentEvent, context: AgentContext): string[] {
  if (event.type === "step_start") return event.scopes ?? [];
  return event.type === "tool_result" ? context.scopes : [];
}
