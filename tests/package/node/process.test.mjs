// Node ends a process with an error at an unhandled rejection, so a clean exit also shows that there was none.

import assert from "node:assert/strict";
import { test } from "node:test";
import { callThenRepeat, deltaEvent, modelFor } from "../support/openai.mjs";
import { runProgram } from "../support/program.mjs";
import { startProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { never } from "../support/waiting.mjs";

const printed = (line) => ({ stdout: `${line}\n`, stderr: "" });

test("a process exits by itself after a run, with eval forbidden", async (t) => {
  async function main(model) {
    const { Agent, tool } = await import("agentfold");
    const parameters = { text: { type: "string", pattern: "^H" } };
    const echo = tool({ name: "echo", description: "Repeats", parameters, execute: ({ text }) => text });
    console.log((await new Agent({ model, tools: [echo] }).run("Hello").result).text);
  }
  const model = modelFor(await startProvider(t, callThenRepeat("echo")));
  assert.deepEqual(
    await runProgram(main, model, ["--disallow-code-generation-from-strings"]),
    printed("Hello"),
  );
});

test("a process exits by itself after it leaves a stream that never ends", async (t) => {
  async function main(model) {
    const { Agent } = await import("agentfold");
    const run = new Agent({ model }).run("Hello");
    for await (const { type } of run) if (type === "text_delta") break;
    console.log((await run.result).status);
  }
  const provider = await startProvider(t, [sseResponse([deltaEvent({ content: "Hel" }), never()])]);
  assert.deepEqual(await runProgram(main, modelFor(provider)), printed("aborted"));
});

test("failed runs that nobody reads are no unhandled rejection", async () => {
  async function main() {
    const { Agent } = await import("agentfold");
    const agent = new Agent({ model: { chat: () => Promise.reject(new Error("broken")) } });
    agent.run("Go");
    agent.run("Go", { maxSteps: 0 });
    agent.run("Go", { hooks: { beforeRun: () => Promise.reject(new Error("broken")) } });
    for await (const { type } of agent.run("Go")) if (type === "error") break;
    console.log("survived");
  }
  assert.deepEqual(await runProgram(main), printed("survived"));
});

test("a tool, hook or adapter that rejects after the abort is no unhandled rejection", async () => {
  async function main() {
    const { Agent } = await import("agentfold");
    const { calling, simpleTool } = await import("./support/tools.mjs");
    let run;
    const rejectLate = () => {
      run.abort();
      return new Promise((_resolve, reject) => setTimeout(reject, 1, new Error("late")));
    };
    const agent = new Agent({
      model: { chat: async () => calling("late") },
      tools: [simpleTool("late", rejectLate)],
    });
    const statuses = [];
    for (const options of [{}, { hooks: { beforeStep: rejectLate } }, { model: { chat: rejectLate } }]) {
      run = agent.run("Go", options);
      statuses.push((await run.result).status);
    }
    console.log(statuses.join());
  }
  assert.deepEqual(await runProgram(main), printed("aborted,aborted,aborted"));
});
