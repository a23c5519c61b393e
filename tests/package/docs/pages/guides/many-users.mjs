import assert from "node:assert/strict";
import { transform } from "esbuild";
import { claudeReply, textBlock } from "../../../support/ai-sdk.mjs";
import { aiSdkClient } from "../../../support/chat-clients.mjs";
import { talkTo } from "../../../support/endpoint.mjs";
import { eventually } from "../../../support/waiting.mjs";
import { claudeSays, textsSent } from "../../support/given.mjs";
import { examplesOn } from "../../support/manual.mjs";

const fetchFrom = (handler) => (url, init) => handler(new Request(new URL(url, "http://localhost"), init));
const chatWith = (handler) => talkTo("ai-sdk", "/api/chat", fetchFrom(handler));

export const EXAMPLES = {
  async "manage: true"(example) {
    const { handler } = await example.inNode({ replies: [claudeSays("Hello.")] });
    const chat = chatWith(handler);
    await chat.say("Hi");
    assert.equal((await chat.get("")).conversations[0].title, "Hi");
  },

  async listConversations(example) {
    const { handler } = await example.earlier("handler.ts").inNode({ replies: [claudeSays("Hello.")] });
    await chatWith(handler).client({ id: "a&b" }).say("Hi");
    const page = await example.inNode({ globals: { fetch: fetchFrom(handler) } });

    await page.renameConversation("a&b", "Greeting");
    assert.equal((await page.listConversations()).conversations[0].title, "Greeting");
    await page.deleteConversation("a&b");
    assert.deepEqual(await page.listConversations(), { conversations: [] });
  },

  async ALLOWANCE(example) {
    const replies = [claudeReply([textBlock("Hello.")], { usage: { input_tokens: 100_000 } })];
    const { handler, requests } = await example.inNode({ replies });
    const chat = chatWith(handler);
    await chat.client({ id: "first" }).say("Hi");
    const user = chat.client({ id: "second" });
    await user.say("Hi");
    assert.deepEqual(
      [requests.length, user.messages().at(-1).metadata.ending.status],
      [1, "budget_exceeded"],
    );
  },

  async onShipped(example) {
    const [{ code }] = examplesOn("docs/guides/many-users.md");
    const files = { "handler.js": (await transform(code, { loader: "ts" })).code };
    const { onShipped, handler, requests } = await example.inNode({
      replies: [claudeSays("It has shipped.")],
      files,
      read: ["handler"],
    });
    await onShipped("demo", "chat", "A1");
    const read = async () => (await chatWith(handler).reload()).lines()[0];
    assert.equal(await eventually(read, "the reply"), "assistant: It has shipped.");
    assert.deepEqual(textsSent(requests[0]), ["Order A1 has shipped. Tell the customer."]);
  },

  async archive(example) {
    const { handler } = await example.inNode();
    assert.deepEqual((await chatWith(handler).reload("trip")).lines(), ["user: Plan a weekend in Oslo"]);
  },

  async prepareSendMessagesRequest(example) {
    const { handler, requests } = await example
      .earlier("handler.ts")
      .inNode({ replies: [claudeSays("A."), claudeSays("B.")] });
    const [toProvider, sent] = [globalThis.fetch, []];
    function fetch(url, init) {
      if (url !== "/api/chat") return toProvider(url, init);
      sent.push(JSON.parse(init.body).messages.length);
      return fetchFrom(handler)(url, init);
    }
    const { transport } = await example.inNode({ globals: { fetch } });
    const user = aiSdkClient({ transport });
    await user.say("a");
    await user.say("b");
    assert.deepEqual(
      [sent, textsSent(requests[1])],
      [
        [1, 1],
        ["a", "A.", "b"],
      ],
    );
  },
};
