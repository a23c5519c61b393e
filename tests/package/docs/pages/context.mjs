import assert from "node:assert/strict";
import { Agent, AgentContext, assistantMessage, userMessage } from "agentfold";
import { agentAnswering, answering, contentsOf, recordingConsole } from "../support/given.mjs";

export const EXAMPLES = {
  async "context.snapshot()"(example) {
    const model = answering("Take the 9:05.", "Fly at noon.");
    const { context, air } = await example.inNode({ given: { model }, read: ["context", "air"] });

    assert.deepEqual(contentsOf(context).slice(1), ["Plan it by train.", "Take the 9:05."]);
    assert.deepEqual(contentsOf(air).slice(1), ["Plan it by air.", "Fly at noon."]);
  },

  async "context.fork()"(example) {
    const context = new AgentContext();
    await example.inNode({ given: { context, agent: agentAnswering("Found.", "Found.") } });

    assert.deepEqual(contentsOf(context), ["Find a hotel.", "Found.", "Find a restaurant.", "Found."]);
  },

  async "AgentContext.fromJSON"(example) {
    const context = new AgentContext([userMessage("Hello")]);
    const { restored } = await example.inNode({ given: { AgentContext, context }, read: ["restored"] });

    assert.deepEqual(restored.messages, context.messages);
  },

  async "atTokens: 60_000"(example) {
    const oldStep = [userMessage("word ".repeat(50_000)), assistantMessage("Noted.")];
    const laterStep = [userMessage("And?"), assistantMessage("Yes.")];
    const context = new AgentContext([...oldStep, ...laterStep, ...laterStep]);
    const console = recordingConsole();
    await example.inNode({
      given: { Agent, context, console, model: answering("Many words.", "Going on.") },
    });

    const [[summary, originals]] = console.logged;
    assert.equal(summary, "Many words.");
    assert.deepEqual(originals.slice(0, 2), oldStep);
  },
};
