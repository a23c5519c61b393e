import { Agent, type AgentError, type Pending } from "agentfold";
import { type AgentTransport, chatTransport } from "agentfold/ai-sdk";
import { createChat } from "agentfold/page";
import { type ChatMessage, useAgent } from "agentfold/react";
import { memoryStore, type Store } from "agentfold/stores";
import type { ChatTransport, UIMessage } from "ai";
import { expectType } from "./expect-type.js";
import { agent, charge, type Deps, deps, grader, simple } from "./with-types/app.js";

const store = memoryStore();
const plain = new Agent({ model: "large" });
declare const maybeStore: Store | undefined;
declare const maybeId: string | undefined;

// A transport has `history` only if it has a store.
export const stored = chatTransport(plain, { store }) satisfies ChatTransport<UIMessage>;
chatTransport(plain, { store: maybeStore }) satisfies AgentTransport;
// @ts-expect-error: it has no store
chatTransport(plain).history("chat");

export async function load() {
  const { messages, status } = await stored.history("chat");
  messages satisfies UIMessage[];
  expectType(status).toBe<"idle" | "running" | "paused" | "interrupted">();
  type Own = UIMessage<{ seen: boolean }>;
  expectType((await stored.history<Own>("chat")).messages).toBe<Own[]>();
  return messages[0]?.parts.map((part) => part.type === "text" && part.text);
}

chatTransport(agent, { getDeps: () => deps });
chatTransport(agent, { store, getDeps: () => deps }).history("chat");
// @ts-expect-error: deps are missing
chatTransport(agent, { store });
// @ts-expect-error: the database is missing
chatTransport(agent, { store, getDeps: () => ({ user: "ada" }) });

// A chat takes `deps` as a run does.
export const chat = createChat(() => agent, { store, id: maybeId, getDeps: () => deps });
// @ts-expect-error: deps are missing
createChat(() => agent, { store });
// @ts-expect-error: a chat has its own context
createChat(plain, { context: undefined });

export function useAll() {
  useAgent(plain);
  useAgent(simple, { store: maybeStore, system: "Be brief." });
  useAgent(new Agent<Deps>({ model: "large" }), { deps });
  useAgent(grader, { deps, hooks: { afterRun: ({ deps }) => expectType(deps).toBe<Deps>() } });
  // @ts-expect-error: the options are missing
  useAgent(agent);
  // @ts-expect-error: the database is missing
  useAgent(agent, { deps: { user: "ada" } });
  // @ts-expect-error: the agent has no account
  useAgent(agent, { deps, tools: [charge] });

  const result = useAgent(agent, { store, id: "chat", deps });
  expectType(result.messages).toBe<readonly ChatMessage[]>();
  expectType(result.pending).toBe<readonly Pending[]>();
  expectType(result.error).toBe<AgentError | undefined>();
  return result;
}
