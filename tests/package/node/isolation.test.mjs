// What one run's code gives or throws harms neither its context nor any other run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, userMessage } from "agentfold";
import { z } from "zod";
import { collect } from "../support/events.mjs";
import { modelFor, textReply } from "../support/openai.mjs";
import { runProgram } from "../support/program.mjs";
import { stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { callOnce, simpleTool } from "../support/tools.mjs";
import { AWKWARD_RESULTS } from "./fixtures/awkward-results.mjs";

/** Too little for any of the results to be written out. */
const CAPS = ["--wasm-max-mem-pages=256", "--max-old-space-size=128"];

/** Gives the value from a tool, a hook and a workflow's step, beside a context that must outlive that. */
async function program(name) {
  const assert = await import("node:assert/strict");
  const { AgentContext, userMessage } = await import("agentfold");
  const { sequence } = await import("agentfold/workflow");
  const { AWKWARD_RESULTS } = await import("./node/fixtures/awkward-results.mjs");
  const { callOnce, simpleTool } = await import("./support/tools.mjs");
  const { make, fitsAStep } = AWKWARD_RESULTS[name];
  const bystander = new AgentContext([userMessage("Still here")]);

  const hooks = {
    afterTool: async () => ({ result: await Promise.resolve(make()).catch((thrown) => thrown) }),
  };
  const fromTool = await callOnce(simpleTool("give", make));
  const fromHook = await callOnce(simpleTool("give", String), {}, { hooks });
  if (!fitsAStep) await assert.rejects(sequence(make).run("Go").result, { code: "hook_failed" });
  const errors = [fromTool.isError, fromHook.isError];
  console.log(JSON.stringify({ errors, said: fromTool.content, kept: bystander.messages[0].content }));
}

for (const [name, { refused }] of Object.entries(AWKWARD_RESULTS)) {
  test(`${name}: an error, and the process goes on`, async () => {
    const { errors, said, kept } = JSON.parse((await runProgram(program, name, CAPS)).stdout);
    assert.deepEqual(errors, [true, true]);
    assert.match(said, refused);
    assert.equal(kept, "Still here");
  });
}

class Model {
  toJSON() {
    return { ...this };
  }
}

for (const Row of [Object, Model]) {
  test(`rows of ${Row.name} that all refer to each other are each written once`, async () => {
    const rows = (length, kind) =>
      Array.from({ length }, (_, index) => Object.assign(new Row(), { name: `${kind} ${index}` }));
    const posts = rows(10, "post");
    const tags = rows(6, "tag");
    for (const post of posts) post.tags = [...tags];
    for (const tag of tags) tag.posts = [...posts];
    const { content } = await callOnce(simpleTool("give", () => posts));

    const names = [...posts, ...tags].map(({ name }) => name);
    assert.deepEqual(content.match(/(post|tag) \d/g).sort(), names.sort());
  });
}

test("bytes that were transferred are refused as input and in a reply, and are no trap", async () => {
  const bytes = AWKWARD_RESULTS["bytes that were transferred"].make();
  const context = new AgentContext([userMessage("Still here")]);
  const upload = userMessage([{ type: "image", mediaType: "image/png", data: bytes }]);
  assert.throws(() => context.add(upload), { code: "invalid_input", message: /detached/ });

  const model = modelFor({ fetch: () => sseResponse([bytes]) });
  await assert.rejects(new Agent({ model, retry: { attempts: 1 } }).run("Go").result, { code: "network" });
  assert.equal(context.messages[0].content, "Still here");
});

test("a reader that freezes a partial value fails its run, and leaves the context free", async () => {
  const context = new AgentContext();
  const agent = new Agent({
    model: modelFor(stubProvider([textReply('{"note":"a', "b", 'c"}'), textReply("Fine")])),
  });
  const run = agent.run("Go", { context, output: z.object({ note: z.string() }), partials: true });

  await assert.rejects(collect(run, (event) => Object.freeze(event.partial)));
  await run.result.catch(() => {});
  assert.equal((await agent.run("Go", { context }).result).text, "Fine");
});
