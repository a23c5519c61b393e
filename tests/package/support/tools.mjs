// Small tools and agents, for tests that are about something else.

import { Agent, tool } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "./events.mjs";
import { deferred } from "./waiting.mjs";

/** A tool that takes any object, unless `options` gives it parameters. */
export function simpleTool(name, execute, options) {
  return tool({ name, description: `The ${name} tool`, parameters: { type: "object" }, execute, ...options });
}

/** A reply for `testModel` that calls each named tool without arguments. The name is also the call's id. */
export function calling(...names) {
  return { toolCalls: names.map((name) => ({ id: name, name, args: {} })) };
}

/**
 * Runs an agent whose model calls `target` once and then answers. Gives the `tool_result` event's fields,
 * `content` as the model was sent it, and the run's `status` and `context`.
 */
export async function callOnce(target, args = {}, options = {}) {
  const model = testModel([{ toolCalls: [{ id: "call_1", name: target.name, args }] }, { text: "Done." }]);
  const run = new Agent({ model, tools: [target] }).run("Go.", options);
  const [{ result, isError }] = ofType(await collect(run), "tool_result");
  const { status, context } = await run.result;
  return { result, isError, content: model.requests[1].messages.at(-1).content, status, context };
}

/** A tool that needs approval. `payments` has the arguments of each run of it. */
export function payTool() {
  const payments = [];
  const pay = simpleTool("pay", (args) => `Sent ${payments.push(args)}.`, { needsApproval: true });
  return { pay, payments };
}

/** A tool that runs until `finish` is called. `started` gives its signal. */
export function slowTool() {
  const [started, finished] = [deferred(), deferred()];
  const slow = simpleTool("slow", (_, { signal }) => {
    started.resolve(signal);
    return finished.promise;
  });
  return { slow, started: started.promise, finish: finished.resolve };
}
