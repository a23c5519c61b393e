import { withTypes } from "agentfold";
import { chatTransport, fromTools } from "agentfold/ai-sdk";
import { conversationObject } from "agentfold/cloudflare";
import { type ChatHandler, createHandler, type Handler } from "agentfold/http";
import { type McpClient, mcpTools } from "agentfold/mcp";
import { traced } from "agentfold/otel";
import { z } from "zod";
import { expectType } from "../expect-type.js";
import {
  Agent,
  agent,
  charge,
  type Database,
  type Deps,
  deps,
  forNone,
  grader,
  greeter,
  model,
  simple,
  type User,
} from "./app.js";

interface Env {
  DATABASE: Database;
}

const owner = "ada";
const optional = new (withTypes<User | undefined>().Agent)({ model });

// Tools from other libraries need no deps.
declare const client: McpClient;
const tools = [...(await mcpTools(client)), ...fromTools({ search: { inputSchema: z.object({}) } })];
new Agent({ model, tools });
new forNone.Agent({ model, tools });

// `authorize` gives the deps.
export const handler = createHandler({
  agent: grader,
  authorize: async (request, env: Env) =>
    request.headers.has("cookie") ? { owner, deps: { user: owner, database: env.DATABASE } } : undefined,
});
expectType(handler).toBe<ChatHandler<Env, Deps>>();
handler satisfies Handler<Env>;
createHandler({
  agent: async (_: Env) => new Agent({ model }),
  authorize: (_, env) => ({ owner, deps: { user: owner, database: env.DATABASE } }),
});
createHandler<Env, Deps>({ agent, authorize: () => ({ owner, deps }) });
createHandler({ agent, authorize: () => new Response() });
createHandler({ agent: greeter, authorize: () => ({ owner, deps }) });
createHandler({ agent: simple, authorize: () => ({ owner }) });
createHandler({ agent: optional, authorize: () => ({ owner }) });
// @ts-expect-error: deps are missing
createHandler({ agent, authorize: () => ({ owner }) });
// @ts-expect-error: deps are missing
createHandler({ agent: async () => agent, authorize: async () => ({ owner }) });
// @ts-expect-error: deps are missing
createHandler<Env, Deps>({ agent, authorize: () => ({ owner }) });
// @ts-expect-error: naming only Env does not turn the check off
createHandler<Env>({ agent, authorize: () => ({ owner }) });
// @ts-expect-error: naming fewer deps does not turn the check off
createHandler<Env, User>({ agent, authorize: () => ({ owner, deps: { user: owner } }) });
// @ts-expect-error: the database is missing
createHandler({ agent, authorize: () => ({ owner, deps: { user: owner } }) });

// A Durable Object has a function for them.
export const Conversation = conversationObject({
  agent,
  deps: (user, env: Env) => ({ user, database: env.DATABASE }),
});
conversationObject({
  agent: (_: Env) => agent,
  deps: async (user, env) => ({ user, database: env.DATABASE }),
});
conversationObject({ agent: simple });
conversationObject({ agent: optional });
// @ts-expect-error: deps are missing
conversationObject({ agent });
// @ts-expect-error: deps are missing
conversationObject({ agent: () => agent });
// @ts-expect-error: naming only Env does not turn the check off
conversationObject<Env>({ agent });
// @ts-expect-error: the database is missing
conversationObject({ agent, deps: (user) => ({ user }) });

// A transport takes them as a run does.
chatTransport(grader, { deps, hooks: { afterRun: ({ deps }) => expectType(deps).toBe<Deps>() } });
chatTransport(agent, { deps, expose: { usage: true } });
chatTransport(simple);
chatTransport(optional);
// @ts-expect-error: the options are missing
chatTransport(agent);
// @ts-expect-error: deps are missing
chatTransport(agent, { maxSteps: 2 });
// @ts-expect-error: the database is missing
chatTransport(agent, { deps: { user: owner } });
// @ts-expect-error: the agent has no account
chatTransport(agent, { deps, tools: [charge] });

expectType(traced(grader)).toBe<typeof grader>();
// @ts-expect-error: a traced agent needs its deps too
traced(agent).run("Hi");
