import type { Agent } from "../agent.js";
import { readRequest } from "../chat/ai-sdk/read.js";
import { findGuarded } from "../chat/guarded.js";
import type { ClientRequest } from "../chat/protocol.js";
import { type Disclosure, Relay } from "../chat/relay.js";
import { readTranscript } from "../chat/transcript.js";
import { findQuestion, startTurn, type Turn } from "../chat/turn.js";
import { AgentContext } from "../context.js";
import { AgentError } from "../errors.js";
import type { RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";

interface UiMessage {
  id: string;
  role: string;
}

/** It fits the AI SDK's `ChatTransport`, whose type of chunk is not repeated here. */
export interface AgentTransport {
  sendMessages(request: {
    chatId: string;
    messages: UiMessage[];
    abortSignal?: AbortSignal;
  }): Promise<ReadableStream<never>>;
  reconnectToStream(): Promise<null>;
}

/** The page holds the agent, so there is nothing to keep from it. */
const SAME_PAGE: Disclosure = { failure: (error) => error, toolError: (text) => text };

/** Runs the agent behind `useChat`, with no server. Each chat has a context of its own, in memory. */
export function chatTransport<Deps = unknown>(
  agent: Agent<Deps, Schema | undefined>,
  options: Omit<RunOptions<NoInfer<Deps>>, "context" | "signal"> = {},
): AgentTransport {
  if (typeof agent?.embed !== "function")
    throw new AgentError("invalid_config", "chatTransport takes an Agent");
  const contexts = new Map<string, AgentContext>();
  return {
    async sendMessages({ chatId, messages, abortSignal: signal }) {
      const request = readRequest({ id: chatId, messages });
      const context = align(contexts.get(chatId), messages) ?? seed(agent as Agent, request);
      contexts.set(chatId, context);
      return toChunks(
        startTurn(agent as Agent, context, request, { ...options, signal } as RunOptions),
        request,
      );
    },
    reconnectToStream: async () => null,
  };
}

/**
 * The page may have dropped messages with `setMessages`, and then the model must lose them too. Gives nothing if
 * the page shows a history that this context never had.
 */
function align(context: AgentContext | undefined, messages: UiMessage[]): AgentContext | undefined {
  if (!context) return;
  const transcript = readTranscript(context);
  const [latest, previous] = messages.filter(({ role }) => role === "user").reverse();
  if (findQuestion(transcript, latest?.id)) return context;
  const kept = findQuestion(transcript, previous?.id);
  if (!kept) return;
  const later = transcript.messages.slice(transcript.messages.indexOf(kept) + 1);
  const dropped = later.find((message) => message.role === "user");
  if (dropped) context.restore(dropped.before);
  return context;
}

/** A context of the messages that the chat was made with. */
function seed(agent: Agent, request: ClientRequest): AgentContext {
  const history = request.history();
  const earlier = history.slice(0, history.map(({ role }) => role).lastIndexOf("user"));
  const scoped = [...findGuarded(agent.$spec(), false)].find(({ isScope }) => isScope);
  if (scoped && earlier.some((message) => message.role === "tool")) {
    const message = `the chat cannot start from earlier results, which have lost their labels: ${scoped.reason}`;
    throw new AgentError("invalid_config", message);
  }
  return new AgentContext(earlier);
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
