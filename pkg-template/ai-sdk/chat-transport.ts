import type { Agent } from "../agent.js";
import { readRequest } from "../chat/ai-sdk/read.js";
import { checkAgent } from "../chat/check-agent.js";
import { checkExpose, type Expose } from "../chat/expose.js";
import type { Disclosure } from "../chat/protocol.js";
import { checkOptions, type OptionalPageOptions, type PageOptions, withDeps } from "../page/run-options.js";
import type { Needs } from "../types/deps.js";
import type { RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";
import type { Store } from "../types/store.js";
import type { ChatHistory, ChatHistoryMessage } from "./chat-history.js";
import { PageChat } from "./page-chat.js";
import { StoredChat, type StoredChatSetup } from "./stored-chat.js";

/** The value that `chatTransport` returns. Pass it to `useChat` as `transport`. */
export interface AgentTransport {
  sendMessages(request: {
    chatId: string;
    messages: { id: string }[];
    abortSignal?: AbortSignal | undefined;
  }): Promise<ReadableStream<never>>;
  reconnectToStream(): Promise<null>;
}

/** The value that `chatTransport` returns if it has a store. Pass it to `useChat` as `transport`. */
export interface StoredAgentTransport extends Pick<AgentTransport, "sendMessages"> {
  /** Loads a chat. If you have your own kind of `UIMessage`, pass it as `Message`. */
  history<Message = ChatHistoryMessage>(chatId: string): Promise<ChatHistory<NoInfer<Message>>>;
  /**
   * `useChat({ resume: true })` calls this. It continues a run that a reload interrupted, or follows a run in another
   * tab step by step.
   */
  reconnectToStream(request: {
    chatId: string;
    abortSignal?: AbortSignal | undefined;
  }): Promise<ReadableStream<never> | null>;
  /** Tells `useChat` that `reconnectToStream` gives a reply from its start. */
  readonly resumeStreamIsReplay: true;
}

/** The page holds the agent, so there is nothing to keep from it. */
const SAME_PAGE: Disclosure = { failure: (error) => error, toolError: (text) => text };

/**
 * Lets `useChat` run an agent in the page, with no server. Each chat is saved in `store` under its id, so its history
 * and its approvals survive a reload, and other tabs can open it.
 */
export function chatTransport<Deps = unknown, Needed = unknown>(
  agent: Agent<Deps, Schema | undefined> & Needs<Needed>,
  options: NoInfer<PageOptions<Deps, Needed, { store: Store; expose?: Expose }>>,
): StoredAgentTransport;
/**
 * Without a store, each chat's history is kept in memory, so a reload loses it. Create the transport once, outside your
 * component. For an agent from `withTypes`, `options` must have `deps` or `getDeps`.
 */
export function chatTransport<Deps = unknown, Needed = unknown>(
  agent: Agent<Deps, Schema | undefined> & Needs<Needed>,
  ...[options]: NoInfer<OptionalPageOptions<Deps, Needed, { store?: Store | undefined; expose?: Expose }>>
): AgentTransport;
export function chatTransport(given: unknown, options?: unknown): AgentTransport | StoredAgentTransport {
  const agent = checkAgent(given);
  const { store, expose, ...settings } = checkOptions<{ store?: Store; expose?: Expose }>(options);
  const disclosure = { ...SAME_PAGE, ...checkExpose(expose) };
  const getOptions = () => withDeps(settings);
  if (store === undefined) return inMemory(agent, disclosure, getOptions);
  return stored({ agent, store, disclosure, getOptions, unfinished: new Map() });
}

function inMemory(agent: Agent, disclosure: Disclosure, getOptions: () => RunOptions): AgentTransport {
  const chats = new Map<string, PageChat>();
  return {
    async sendMessages({ chatId, messages, abortSignal: signal }) {
      const request = readRequest({ messages });
      const chat = chats.get(chatId) ?? new PageChat(agent, disclosure);
      chats.set(chatId, chat);

      const runOptions = { ...getOptions(), signal, $conversationId: chatId };
      return chat.answer(request, messages, runOptions);
    },
    reconnectToStream: async () => null,
  };
}

function stored(setup: StoredChatSetup): StoredAgentTransport {
  return {
    sendMessages: async ({ chatId, messages, abortSignal }) =>
      new StoredChat(setup, chatId, abortSignal).answer(readRequest({ messages })),
    history: async <Message>(chatId: string) =>
      (await new StoredChat(setup, chatId).history()) as ChatHistory<Message>,
    reconnectToStream: async ({ chatId, abortSignal }) => new StoredChat(setup, chatId, abortSignal).rejoin(),
    resumeStreamIsReplay: true,
  };
}
