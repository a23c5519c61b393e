// One tab deletes a conversation and starts it again, while another still holds it. This runs in any runtime.

import { Agent, AgentContext, tool } from "agentfold";
import { approveAll } from "./payments.mjs";

/** Asks for one payment, and then repeats its result. */
const model = {
  async chat({ messages }) {
    const { role, content } = messages.at(-1);
    return role === "tool" ? { content } : { toolCalls: [{ name: "pay", args: {} }] };
  },
};

/** Gives what the stale tab's approval came to, the number of payments, and the new log's first message. */
export async function approveInStaleTab(store) {
  let payments = 0;
  const execute = () => `Payment ${++payments}`;
  const pay = tool({ name: "pay", description: "Pays", parameters: {}, needsApproval: true, execute });
  const agent = new Agent({ model, tools: [pay] });
  const open = () => AgentContext.open(store, "rent");

  const stale = await open();
  await agent.run("Old", { context: stale }).result;
  await approveAll(agent, await open());
  await store.delete("rent");
  await agent.run("New", { context: await open() }).result;

  const outcome = await approveAll(agent, stale);
  return { outcome, payments, question: (await open()).messages[0].content };
}

export const STALE_TAB_IS_REFUSED = { outcome: "context_busy", payments: 1, question: "New" };
