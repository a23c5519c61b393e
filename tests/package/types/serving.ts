import { trace } from "@opentelemetry/api";
import { Agent, type Store } from "agentfold";
import { chatTransport } from "agentfold/ai-sdk";
import { conversation, conversationObject, routeToConversations } from "agentfold/cloudflare";
import { createHandler } from "agentfold/http";
import { traced } from "agentfold/otel";
import { sequence } from "agentfold/workflow";
import type { ChatTransport, UIMessage } from "ai";
import { z } from "zod";

interface Env {
  KEY: string;
  STORE: Store;
  OBJECTS: { idFromName(name: string): { name: string }; get(id: { name: string }): { fetch: typeof fetch } };
}

const agent = new Agent<{ user: string }>({ model: "m" });
const typed = new Agent({ model: "m", output: z.object({ city: z.string() }) });

const handler = createHandler({
  agent: (env: Env) => new Agent({ model: { protocol: "anthropic", model: "m", apiKey: env.KEY } }),
  store: (env) => env.STORE,
  authorize: async (request, env) => (request.url.includes(env.KEY) ? { owner: "a" } : undefined),
});
handler satisfies (request: Request, env: Env) => Promise<Response>;

createHandler({ agent: typed, authorize: () => new Response() });
createHandler({ agent, authorize: () => ({ owner: "a", deps: { user: "a" } }) });
// @ts-expect-error the deps are not the agent's
createHandler({ agent, authorize: () => ({ owner: "a", deps: { user: 1 } }) });
// @ts-expect-error authorize is required
createHandler({ agent });

const managed = createHandler({
  agent,
  store: (env: Env) => env.STORE,
  authorize: () => ({ owner: "a", deps: { user: "a" } }),
  manage: true,
  detach: true,
  options: async (owner, env) => ({ system: owner + env.KEY, budget: { cost: 1 } }),
  seed: async (_owner, id) => (id === "old" ? [{ role: "user", content: "Hi" }] : undefined),
});
managed.send("a", "chat", "Hi", { deps: { user: "a" }, key: "k" }) satisfies Promise<void>;
// @ts-expect-error the deps are not the agent's
managed.send("a", "chat", "Hi", { deps: { user: 1 } });
// @ts-expect-error only a Durable Object has a timer
managed.send("a", "chat", "Hi", { at: new Date() });
// @ts-expect-error a budget is an object
createHandler({ agent: typed, authorize: () => undefined, options: () => ({ budget: 1 }) });

conversationObject({ agent, deps: (owner, env: Env) => ({ user: owner + env.KEY }) });
// @ts-expect-error the deps are not the agent's
conversationObject({ agent, deps: () => ({ user: 1 }) });
routeToConversations({ namespace: (env: Env) => env.OBJECTS, authorize: (_, env) => ({ owner: env.KEY }) });
declare const objects: Env["OBJECTS"];
conversation(objects, "a", "chat").send("Hi", { key: "k", at: new Date() }) satisfies Promise<void>;

chatTransport(agent, { deps: { user: "a" } }) satisfies ChatTransport<UIMessage>;
chatTransport(typed) satisfies ChatTransport<UIMessage<{ seen: boolean }>>;

const { output } = await traced(typed, { tracer: trace.getTracer("app") }).run("Where?").result;
output satisfies { city: string } | undefined;
traced(agent).run("Hi", { deps: { user: "a" } });
traced(sequence((text: string) => text.length)).run("Hi").result satisfies Promise<{ output?: number }>;
