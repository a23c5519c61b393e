import { conversationObject, routeToConversations } from "agentfold/cloudflare";
import { createAgent, type Deps } from "./agent";
import type { Env } from "./env";
import { authorize } from "./session";
import { DAILY_CAP, spendingOf } from "./spending";

export { Spending } from "./spending";

export const Conversation = conversationObject<Env, Deps>({
  agent: createAgent,
  deps: (owner, env) => ({ owner, env }),
  options: async (owner, env) => ({ budget: { cost: await spendingOf(owner, env).leftToday() } }),
  manage: true,
});

const chat = routeToConversations<Env>({ namespace: (env) => env.CONVERSATIONS, authorize, manage: true });

async function account(request: Request, env: Env): Promise<Response> {
  const caller = authorize(request);
  if (!caller) return new Response("Sign in first.", { status: 401 });
  const left = await spendingOf(caller.owner, env).leftToday();
  const headers = { "cache-control": "no-store" };
  return Response.json({ user: caller.owner, cap: DAILY_CAP, left }, { headers });
}

export default {
  fetch(request, env) {
    const { pathname } = new URL(request.url);
    if (pathname === "/api/account") return account(request, env);
    if (pathname === "/api/chat" || pathname.startsWith("/api/chat/")) return chat(request, env);
    return new Response("Not found", { status: 404 });
  },
} satisfies ExportedHandler<Env>;
