// The provider's calls, sources and files in the messages of "agentfold/page".

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { otherTab, watchedChat } from "../support/page-chat.mjs";
import { failure, finish, PIXEL, providerCall, providerModel } from "../support/provider-tools.mjs";
import { simpleTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

const tools = [simpleTool("echo", () => "Echo"), simpleTool("pay", () => "Paid", { needsApproval: true })];
const ownCall = (name) => ({ type: "tool_call", name, args: {} });

/** The calls of each reply. */
function callsOf({ messages }) {
  const replies = messages.filter(({ role }) => role === "assistant");
  return replies.map(({ providerCalls = [] }) =>
    providerCalls.map(({ id, status }) => `${id} ${status}`).join(),
  );
}

function start(t, replies) {
  const agent = new Agent({ model: providerModel(replies), tools, retry: { initialMs: 0 } });
  const store = memoryStore();
  const chat = watchedChat(t, agent, { store });
  const reload = () =>
    watchedChat(t, agent, { store: otherTab(store).store }).until(({ status }) => status !== "loading");
  return { chat, reload };
}

test("a reply has the provider's calls as they stream, and its sources and files through a reload", async (t) => {
  const [first, second] = [deferred(), deferred()];
  const page = { url: "https://a.test/", title: "A" };
  const found = { sources: [page, page], files: [PIXEL, { ...PIXEL, mediaType: "image/svg+xml" }] };
  const { chat, reload } = start(t, [
    [providerCall("lost", "running"), failure(503)],
    [
      providerCall("s1", "running", { query: "Oslo" }),
      first.promise,
      providerCall("s1", "completed"),
      ownCall("echo"),
      finish(found),
    ],
    ["So", second.promise],
  ]);
  const sent = chat.send("Go");
  await chat.until((state) => callsOf(state)[0] === "s1 running");
  first.resolve();
  const during = await chat.untilLine("assistant: So (streaming)");
  second.resolve();
  await sent;

  for (const { messages } of [during, await chat.untilStatus("idle"), await reload()]) {
    const { providerCalls, toolCalls, sources, files } = messages[1];
    assert.deepEqual(providerCalls, [
      { id: "s1", name: "web_search", status: "completed", args: { query: "Oslo" } },
    ]);
    assert.deepEqual([toolCalls.length, sources.map(({ url }) => url)], [1, [page.url]]);
    assert.deepEqual(files, [PIXEL, { ...PIXEL, type: "file", mediaType: "application/octet-stream" }]);
  }
});

test("a call waits through an approval, and ends in the reply where it began", async (t) => {
  const gate = deferred();
  const { chat, reload } = start(t, [
    [providerCall("s1", "running"), ownCall("pay")],
    [providerCall("s1", "completed"), "Paid.", gate.promise],
  ]);
  await chat.send("Go");
  const paused = await chat.untilStatus("paused");
  assert.deepEqual([callsOf(paused), callsOf(await reload())], [["s1 waiting"], ["s1 waiting"]]);
  chat.approve(paused.pending[0].id);
  assert.deepEqual(callsOf(await chat.untilLine("assistant: Paid. (streaming)")), ["s1 running", ""]);
  gate.resolve();
  assert.deepEqual(callsOf(await chat.untilStatus("idle")), ["s1 completed", ""]);
});

test("a stop leaves no call running", async (t) => {
  const { chat, reload } = start(t, [
    [providerCall("s1", "running"), ownCall("echo")],
    [providerCall("s2", "running"), never()],
  ]);
  chat.send("Go");
  await chat.until((state) => callsOf(state)[1] === "s2 running");
  await chat.stop();
  assert.deepEqual(callsOf(await chat.untilStatus("idle")), ["s1 interrupted"]);
  assert.deepEqual(callsOf(await reload()), ["s1 interrupted"]);
});
