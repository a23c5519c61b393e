// What the frames of a run cost a chat in the page, as its history grows.

import { setTimeout as delay } from "node:timers/promises";
import { Agent, AgentContext, assistantMessage, tool, userMessage } from "../pkg/entries/node.js";
import { createChat } from "../pkg/page/index.js";
import { memoryStore } from "../pkg/stores/index.js";

const LENGTHS = [20, 2000, 20_000];
const STEPS = 5;
const DELTAS = 40;
const TEXT = "Some words here. ".repeat(12);

const frames = [];

globalThis.requestAnimationFrame = (callback) =>
  setTimeout(() => {
    const start = performance.now();
    callback();
    frames.push(performance.now() - start);
  });

const model = {
  async *chatStream() {
    for (let count = 0; count < DELTAS; count++)
      yield await delay(5, { type: "text_delta", content: "word " });
    yield { type: "tool_call", name: "wait", args: {} };
  },
};
const wait = tool({ name: "wait", description: "Waits", parameters: {}, execute: () => delay(20) });
const agent = new Agent({ model, tools: [wait], maxSteps: STEPS });

/** Gives the milliseconds of each frame of one run, shortest first. */
async function measure(length) {
  const store = memoryStore();
  const context = await AgentContext.open(store, "default");
  for (let index = 0; index < length; index++)
    context.add((index % 2 ? assistantMessage : userMessage)(TEXT));
  await context.save();

  const chat = createChat(agent, { store });
  const unsubscribe = chat.subscribe(() => {});
  await chat.send("Warm up.");
  frames.length = 0;
  await chat.send("Go.");
  unsubscribe();
  return frames.toSorted((first, second) => first - second);
}

for (const length of LENGTHS) {
  const sorted = await measure(length);
  const [median, third, longest] = [sorted.length >> 1, -3, -1].map((index) => sorted.at(index).toFixed(1));
  console.log(`${length} messages: median ${median} ms, third longest ${third} ms, longest ${longest} ms`);
}
