// One step that calls many sub-agents: as it runs through, and as it is resumed with each of them paused.

import { checkCount } from "../sample/check.mjs";
import { answerLast, answerTo, modelSettings, serve } from "./model.mjs";

const PARENT_SYSTEM = "Delegate.";

export function calledSubAgents({ Agent }, count, nextTurn) {
  const traffic = serveParentAndChildren(count, answerLast, nextTurn);
  const parent = parentOf(Agent, new Agent({ model: modelSettings() }));
  return {
    prepare: traffic.reset,
    run: () => parent.run("Go.").result,
    verify(result) {
      checkCount("requests", traffic.requests, count + 2);
      verifyAnswers(result, count);
    },
  };
}

export function resumedSubAgents({ Agent, tool }, count, nextTurn) {
  let executions = 0;
  const confirm = tool({
    name: "confirm",
    description: "Answers once it is approved.",
    parameters: { task: { type: "string", required: true } },
    needsApproval: true,
    execute({ task }) {
      executions++;
      return answerTo(task);
    },
  });
  const traffic = serveParentAndChildren(count, confirmThenRepeat, nextTurn);
  const parent = parentOf(Agent, new Agent({ model: modelSettings(), tools: [confirm] }));
  let context;
  let decisions;

  return {
    async prepare() {
      const paused = await parent.run("Go.").result;
      checkCount("calls that wait", paused.pending.length, count);
      context = paused.context;
      decisions = Object.fromEntries(paused.pending.map(({ id }) => [id, true]));
      executions = 0;
      traffic.reset();
    },
    run: () => parent.resume(context, { decisions }).result,
    verify(result) {
      checkCount("executions", executions, count);
      checkCount("requests", traffic.requests, count + 1);
      verifyAnswers(result, count);
    },
  };
}

function parentOf(Agent, child) {
  const tools = [child.asTool({ name: "delegate", description: "Does a task." })];
  return new Agent({ model: modelSettings(), system: PARENT_SYSTEM, tools });
}

/** The parent's model calls `count` sub-agents, and then says how many of them gave the right answer. */
function serveParentAndChildren(count, replyToChild, nextTurn) {
  const calls = Array.from({ length: count }, (_, index) => ({
    id: `call_${index}`,
    name: "delegate",
    args: { input: `Task ${index}` },
  }));
  return serve((messages) => {
    if (messages[0].content !== PARENT_SYSTEM) return replyToChild(messages);
    const results = messages.filter(({ role }) => role === "tool");
    if (results.length === 0) return calls;
    const right = results.filter(({ content }, index) => content === answerTo(calls[index].args.input));
    return String(right.length);
  }, nextTurn);
}

function confirmThenRepeat(messages) {
  const { role, content } = messages.at(-1);
  if (role === "tool") return content;
  return [{ id: content.replace("Task ", "confirm_"), name: "confirm", args: { task: content } }];
}

function verifyAnswers({ text, context }, count) {
  checkCount("right answers from sub-agents", Number(text), count);
  context[Symbol.dispose]();
}
