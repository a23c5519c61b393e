// Runs that outlive their client: rejoining them, and stopping them.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { memoryStore } from "agentfold/stores";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, ownStore, refusalOf, texts } from "../support/endpoint.mjs";
import { extrasOf, updateNote } from "../support/store-internals.mjs";
import { calling, payTool, slowTool } from "../support/tools.mjs";
import { aborted, deferred, eventually } from "../support/waiting.mjs";

const hasLine = (user, line) => eventually(() => user.lines().includes(line), `the line "${line}"`);

/** Two handlers on one store, as two processes would be. */
function twoServers(protocol, replies, agent, store = memoryStore()) {
  return [replies, []].map((own) => endpoint(protocol, own, agent, { store, detach: true }));
}

for (const protocol of Object.keys(PROTOCOLS)) {
  describe(`${protocol}: rejoining`, () => {
    test("a client that reloads in the middle of a word gets the whole reply once", async () => {
      const [written, mayGoOn] = [deferred(), deferred()];
      const model = {
        async *chatStream() {
          yield { type: "text_delta", content: "Hel" };
          written.resolve();
          await mayGoOn.promise;
          yield { type: "text_delta", content: "lo." };
        },
      };
      const { ask, reload, call } = endpoint(protocol, [], { model }, { detach: true });
      const first = await ask("Hi");
      await written.promise;
      await first.body.cancel();
      assert.equal((await call("GET", "/chat/stream", { owner: "mallory" })).status, 204);

      const user = await reload();
      const rejoined = user.rejoin();
      await hasLine(user, "assistant: Hel");
      mayGoOn.resolve();
      await rejoined;
      assert.deepEqual([user.errors, user.lines()], [[], ["user: Hi", "assistant: Hello."]]);
      assert.equal((await call("GET", "/chat/stream")).status, 204);
    });

    for (const [where, index] of [
      ["the same server", 0],
      ["another server", 1],
    ]) {
      test(`on ${where}, a reply is told from before its pause, and up to its next`, async () => {
        const [{ pay }, { slow, started, finish }] = [payTool(), slowTool()];
        const again = { text: "Once more.", toolCalls: [{ id: "again", name: "pay", args: {} }] };
        const replies = [...texts("Earlier."), { text: "First.", ...calling("pay") }, calling("slow"), again];
        const servers = twoServers(protocol, replies, { tools: [pay, slow] });
        const owner = servers[0].client();
        await owner.say("a");
        await owner.say("b");
        const deciding = owner.decide(false);
        await started;

        const user = await servers[index].reload();
        const rejoined = user.rejoin();
        await eventually(() => user.chat?.status === "streaming" || user.events?.length > 2, "the stream");
        finish("Slow.");
        await Promise.all([deciding, rejoined]);
        assert.deepEqual(user.errors, []);
        assert.deepEqual(user.lines(), owner.lines());
        assert.deepEqual(user.lines().slice(3), [
          "assistant: First.",
          "pay {} = denied",
          "slow {} = Slow.",
          "assistant: Once more.",
          "pay {} ?",
        ]);
      });
    }

    test("on another server, each step comes as it is stored, and a failure with its code alone", async () => {
      const { slow, started, finish } = slowTool();
      const replies = [calling("slow"), { error: { status: 400, message: "org-17 is barred" } }];
      const [running, other] = twoServers(protocol, replies, { tools: [slow] });
      const saying = running.say("a");
      await started;
      const user = other.client();
      const rejoined = user.rejoin();
      await hasLine(user, "slow {}");
      finish("Slow.");
      await Promise.all([saying, rejoined]);
      assert.equal(user.lines().at(-1), "slow {} = Slow.");
      assert.deepEqual(user.errors, ["bad_request: the model's provider refused the request"]);
      assert.deepEqual([running.logged.length, other.logged], [1, []]);
    });
  });
}

test("a client that leaves a rejoined stream aborts nothing", async () => {
  const { slow, started, finish } = slowTool();
  const { say, call } = endpoint("ai-sdk", [calling("slow"), ...texts("Done.")], { tools: [slow] });
  const saying = say("a");
  await started;
  await (await call("GET", "/chat/stream")).body.cancel();
  finish("Slow.");
  assert.match(await saying, /Done\./);
});

test("one handler with a store for each tenant keeps their runs apart", async () => {
  const { slow, started, finish } = slowTool();
  const stores = { north: memoryStore(), south: memoryStore() };
  let tenant = "north";
  const store = () => ({ ...stores[tenant] });
  const { say, call } = endpoint("ai-sdk", [calling("slow")], { tools: [slow] }, { store });
  const saying = say("a");
  const signal = await started;

  tenant = "south";
  assert.equal((await call("GET", "/chat/stream")).status, 204);
  assert.equal((await call("POST", "/chat/stop")).status, 204);
  assert.equal(signal.aborted, false);
  tenant = "north";
  await call("POST", "/chat/stop");
  assert.match(await saying, /"abort"/);
  finish();
});

for (const [where, index, makeStore] of [
  ["the same server", 0, memoryStore],
  ["another server", 1, memoryStore],
  ["a user's own store", 0, ownStore],
  ["an endpoint with no store", 0, () => undefined],
]) {
  test(`a stop on ${where} ends the owner's run, and not the next`, async () => {
    const { slow, started } = slowTool();
    const store = makeStore();
    const servers = [[calling("slow"), ...texts("Next.")], []].map((replies) =>
      endpoint("ai-sdk", replies, { tools: [slow] }, { store }),
    );
    const saying = servers[0].say("a");
    const signal = await started;
    await servers[index].call("POST", "/chat/stop", { owner: "mallory" });
    assert.equal(signal.aborted, false);

    assert.equal((await servers[index].call("POST", "/chat/stop")).status, 204);
    assert.match(await servers[0].say("b"), /Next\./);
    await aborted(signal);
    assert.match(await saying, /"abort"/);
  });
}

test("a run goes on when another server takes away the note of an earlier stop", async (t) => {
  const [store, { slow, started, finish }] = [memoryStore(), slowTool()];
  const setStopNote = (text) => updateNote(store, '["alice","chat"]', "stop", () => text);
  const chat = endpoint("ai-sdk", [calling("slow"), ...texts("A.")], { tools: [slow] }, { store });
  await setStopNote("earlier");
  const saying = chat.say("a");
  await started;
  await setStopNote(undefined);

  const { mock } = t.mock.method(extrasOf(store), "readNote");
  await eventually(() => mock.callCount() > 0, "the run to look for a stop");
  finish("Slow.");
  assert.match(await saying, /"A\."/);
});

test("a stop that cannot reach its run says so", async () => {
  const { slow, started, finish } = slowTool();
  const store = { ...ownStore(), lock: memoryStore().lock };
  const [running, other] = twoServers(
    "ai-sdk",
    [calling("slow"), ...texts("Done.")],
    { tools: [slow] },
    store,
  );
  const saying = running.say("a");
  await started;
  assert.equal((await refusalOf(await other.call("POST", "/chat/stop"))).code, "context_busy");
  finish("Slow.");
  await saying;
});

test("an option that needs a store, or has the wrong type, is refused at once", () => {
  for (const options of [{ detach: true }, { manage: true }, { seed: () => [] }]) {
    assert.throws(() => endpoint("ai-sdk", [], {}, { store: undefined, ...options }), /needs a store/);
  }
  for (const options of [
    { detach: "yes" },
    { manage: "false" },
    { seed: [] },
    { options: { system: "a" } },
  ]) {
    assert.throws(() => endpoint("ai-sdk", [], {}, options), {
      code: "invalid_config",
      message: /must be a/,
    });
  }
});
