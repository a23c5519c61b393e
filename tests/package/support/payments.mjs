// A copilot that asks before it pays. It runs in any runtime, and its bank is an HTTP server that counts.

import { Agent, tool } from "agentfold";

/** Asks for one payment, and then repeats its result. */
const model = {
  id: "scripted",
  async chat({ messages }) {
    const { role, content } = messages.at(-1);
    if (role === "tool") return { content };
    return { toolCalls: [{ id: "call_1", name: "pay", args: { euros: 900 } }] };
  },
};

export function payToolFor(bank, toolOptions) {
  return tool({
    name: "pay",
    description: "Sends a payment",
    parameters: { euros: { type: "number", required: true } },
    needsApproval: true,
    async execute({ euros }, { callId }) {
      const response = await fetch(`${bank}/?euros=${euros}&callId=${callId}`);
      return response.text();
    },
    ...toolOptions,
  });
}

export function payingAgent(bank, toolOptions) {
  return new Agent({ model, tools: [payToolFor(bank, toolOptions)] });
}

/** Approves all that waits. Gives the run's text, or its error's code. */
export function approveAll(agent, context) {
  const decisions = Object.fromEntries(context.pending.map(({ id }) => [id, true]));
  return agent.resume(context, { decisions }).result.then(
    ({ text }) => text,
    ({ code }) => code,
  );
}
