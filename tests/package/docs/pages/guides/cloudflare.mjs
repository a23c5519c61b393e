import assert from "node:assert/strict";
import { talkTo } from "../../../support/endpoint.mjs";
import { serve } from "../../../support/server.mjs";
import { eventually } from "../../../support/waiting.mjs";
import { readPage } from "../../support/manual.mjs";

const wrangler = JSON.parse(readPage("docs/guides/cloudflare.md").match(/```jsonc\n([^`]+)```/)[1]);
const [{ name: binding, class_name: className }] = wrangler.durable_objects.bindings;

const WORKER = {
  prelude: new URL("../../fixtures/claude-echo.mjs", import.meta.url),
  compatibilityDate: wrangler.compatibility_date,
  durableObjects: { [binding]: className },
  vars: { ANTHROPIC_API_KEY: "secret" },
};

export const EXAMPLES = {
  async "conversationObject<Env>"(example) {
    const { origin } = await example.inWorkerd(WORKER);
    const chat = talkTo("ai-sdk", `${origin}/api/chat`);

    await chat.client().say("Hi");
    const lines = (await chat.reload()).lines();
    assert.deepEqual(lines, ["user: Hi", "assistant: api.anthropic.com got a key of 6 characters"]);
    assert.deepEqual(wrangler.migrations[0].new_sqlite_classes, [className]);
  },

  async "workersAI(env.AI"(example, t) {
    const ai = await serve(t, async (request) => {
      const { inputs, options } = await request.json();
      const text = `${inputs.messages[0].content} through ${options.gateway.id}`;
      return Response.json({ response: text });
    });
    const { origin } = await example.inWorkerd({ prelude: WORKER.prelude, ai });

    const response = await fetch(origin, { method: "POST", body: "Hi" });
    assert.equal(await response.text(), "Hi through my-gateway");
  },

  async followUp(example) {
    const main = `
      import { followUp } from "./example.ts";
      import worker from "./worker.ts";
      export { Conversation } from "./worker.ts";

      export default {
        async fetch(request, env) {
          if (!request.url.endsWith("/follow-up")) return worker.fetch(request, env);
          await followUp(env.CONVERSATIONS, "demo", "chat", new Date(Date.now() + 3_600_000));
          await followUp(env.CONVERSATIONS, "demo", "chat", new Date());
          return new Response();
        },
      };`;
    const { origin } = await example.inWorkerd({ ...WORKER, main });
    const { reload } = talkTo("ai-sdk", `${origin}/api/chat`);

    await fetch(`${origin}/follow-up`);
    const line = await eventually(async () => (await reload()).lines()[0], "the follow-up");
    assert.match(line, /^assistant: api.anthropic.com/);
  },
};
