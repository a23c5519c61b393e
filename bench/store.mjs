// What durability costs: a step with a store against one without, and opening a long conversation.

import { Agent, AgentContext, assistantMessage, tool, userMessage } from "../pkg/entries/node.js";
import { memoryStore } from "../pkg/stores/index.js";
import { median } from "./median.mjs";

const STEPS = 50;
const SAMPLES = 41;

const work = tool({
  name: "work",
  description: "Works",
  parameters: { type: "object" },
  execute: () => "done",
});

async function fetch() {
  const call = { index: 0, id: "", function: { name: "work", arguments: '{"text":"héllo"}' } };
  const chunk = { choices: [{ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }] };
  return new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}

const model = { protocol: "openai-compat", model: "mock", baseURL: "http://mock.invalid/v1", fetch };
const agent = new Agent({ model, tools: [work], maxSteps: STEPS });

async function runSteps(context) {
  const { steps } = await agent.run("Go.", { context }).result;
  if (steps !== STEPS) throw new Error(`The run took ${steps} steps.`);
  context[Symbol.dispose]();
}

async function opener(count) {
  const store = memoryStore();
  const context = await AgentContext.open(store, "a");
  const text = "A message of ordinary length, with a naïve word in it. ".repeat(4);
  for (let index = 0; index < count; index++)
    context.add(index % 2 ? assistantMessage(text) : userMessage(text));
  await context.save();
  const { id } = context.snapshot();
  return async () => {
    const opened = await AgentContext.open(store, "a");
    opened.restore(id);
    opened[Symbol.dispose]();
  };
}

/** The median milliseconds of each task, taken in turns. */
async function medians(tasks) {
  const times = tasks.map(() => []);
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now();
      await task();
      times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

function report(what, base, other) {
  console.log(`${what}: ${base.toFixed(3)} and ${other.toFixed(3)} ms, ${(other / base).toFixed(2)} times`);
}

const [bare, stored] = await medians([
  () => runSteps(new AgentContext()),
  async () => runSteps(await AgentContext.open(memoryStore(), "a")),
]);
report("A step without and with memoryStore", bare / STEPS, stored / STEPS);
report("Opening 1,000 and 10,000 messages", ...(await medians([await opener(1000), await opener(10_000)])));
