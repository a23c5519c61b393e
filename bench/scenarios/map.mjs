// A workflow that maps a long list, in a stored conversation.

import { check, checkCount } from "../sample/check.mjs";
import { answerTo, modelSettings, serve } from "./model.mjs";

export function mappedAgents({ Agent, AgentContext, map, memoryStore }, count, nextTurn) {
  const traffic = serve(([question]) => answerTo(question.content), nextTurn);
  const workflow = map(new Agent({ model: modelSettings() }));
  const items = Array.from({ length: count }, (_, index) => `item${index}`);

  return {
    prepare: traffic.reset,
    run: async () => workflow.run(items, { context: await AgentContext.open(memoryStore(), "map") }).result,
    verify({ output, context }) {
      checkCount("requests", traffic.requests, count);
      const isAnswered = (item, index) => output[index] === answerTo(item);
      check(items.every(isAnswered), "an item got another answer");
      context[Symbol.dispose]();
    },
  };
}

/** Every item waits. One resume then approves the even ones, and denies the others. */
export function mappedApprovals({ AgentContext, map, memoryStore, tool }, count) {
  const pay = tool({
    name: "pay",
    description: "Pays",
    parameters: { amount: { type: "number" } },
    needsApproval: true,
    execute: ({ amount }) => amount,
  });
  const workflow = map(pay, { onError: "collect" });
  const items = Array.from({ length: count }, (_, amount) => ({ amount }));
  const isApproved = ({ amount }) => amount % 2 === 0;

  return {
    async run() {
      const context = await AgentContext.open(memoryStore(), "map");
      const { pending } = await workflow.run(items, { context }).result;
      const decisions = Object.fromEntries(pending.map(({ id, args }) => [id, isApproved(args)]));
      return workflow.resume(context, { decisions }).result;
    },
    verify({ output, context }) {
      const isAsDecided = (item, index) => output[index].ok === isApproved(item);
      check(items.every(isAsDecided), "an item did not end as was decided");
      context[Symbol.dispose]();
    },
  };
}
