import { withTypes } from "agentfold";
import { conversation } from "agentfold/cloudflare";
import { z } from "zod";
import type { Env } from "./env";
import { chooseModel } from "./model";
import { spendingOf } from "./spending";

export interface Deps {
  owner: string;
  env: Env;
}

const WEEK_SECONDS = 7 * 24 * 60 * 60;

const { Agent, tool } = withTypes<Deps>();

const refund = tool({
  name: "refund",
  description: "Refunds one of the customer's orders",
  parameters: z.object({ order: z.string() }),
  needsApproval: true,
  // Call your shop here, and check that the order is the owner's: it is the customer who approves.
  execute: ({ order }, { deps }) => `Order ${order} was refunded to ${deps.owner}.`,
});

const scheduleFollowUp = tool({
  name: "schedule_follow_up",
  description: "Reminds you to write to the customer again later",
  parameters: z.object({ topic: z.string().max(200), seconds: z.number().min(1).max(WEEK_SECONDS) }),
  // If a crash makes this run twice, the key keeps it from scheduling a second turn.
  idempotent: true,
  async execute({ topic, seconds }, { deps, conversationId, callId }) {
    const here = conversation(deps.env.CONVERSATIONS, deps.owner, conversationId as string);
    const at = new Date(Date.now() + seconds * 1000);
    await here.send(`Follow-up due: ${topic}`, { at, key: callId });
    return "The follow-up is scheduled.";
  },
});

export function createAgent(env: Env) {
  return new Agent({
    model: chooseModel(env),
    system:
      "You help the customers of a shop. Answer briefly, in plain text. " +
      'A message that starts with "Follow-up due:" is your own reminder, which the customer does not see.',
    tools: [refund, scheduleFollowUp],
    maxTokens: 1000,
    keepPartial: true,
    hooks: [{ onUsage: ({ id, usage, deps }) => spendingOf(deps.owner, env).charge(id, usage.cost ?? 0) }],
  });
}
