// A copilot with a Durable Object for each conversation. To deploy it, from a project that has agentfold:
//
//   npx wrangler secret put API_KEY    # Anthropic's
//   npx wrangler secret put USERS      # who may chat, as JSON: {"a-long-random-token": "alice"}
//   npx wrangler deploy
//
// Then point `useChat` at it, with the header `authorization: Bearer <token>`.
// A run outlives its client, so a stop button also posts to /<id>/stop.

import { Agent, tool } from "agentfold";
import { conversationObject, routeToConversations } from "agentfold/cloudflare";

const refund = tool({
  name: "refund",
  description: "Refunds an order",
  parameters: { order: { type: "string", required: true } },
  needsApproval: true,
  // Your own service goes here.
  execute: ({ order }, { deps }) => `Order ${order} was refunded to ${deps.customer}.`,
});

export const Conversation = conversationObject({
  agent: (env) =>
    new Agent({
      model: { protocol: "anthropic", model: env.MODEL, apiKey: env.API_KEY, baseURL: env.BASE_URL },
      system: "You help the customers of a shop.",
      tools: [refund],
    }),
  deps: (owner) => ({ customer: owner }),
});

/** Your own sessions go here. */
function authorize(request, env) {
  const token = request.headers.get("authorization")?.replace(/^Bearer /, "");
  const owner = new Map(Object.entries(JSON.parse(env.USERS))).get(token);
  return owner ? { owner } : undefined;
}

export default { fetch: routeToConversations({ namespace: (env) => env.CONVERSATIONS, authorize }) };
