// With a store, the server's history is the truth.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
import { map, sequence } from "agentfold/workflow";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, linesOf, refusalOf, talkTo, texts } from "../support/endpoint.mjs";
import { callOf } from "../support/runs.mjs";
import { patientCodeTool } from "../support/scripts.mjs";
import { serve } from "../support/server.mjs";
import { calling, payTool, simpleTool, slowTool } from "../support/tools.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

for (const protocol of Object.keys(PROTOCOLS)) {
  describe(`${protocol}: approvals`, () => {
    test("a payment that is approved after a reload is sent once, whatever a second tab does", async () => {
      const { pay, payments } = payTool();
      const { client, reload, history } = endpoint(protocol, [calling("pay"), ...texts("Paid.")], {
        tools: [pay],
      });
      const firstTab = client();
      await firstTab.say("Pay.");
      const secondTab = await reload();
      assert.deepEqual(firstTab.lines(), ["user: Pay.", "pay {} ?"]);
      assert.deepEqual(secondTab.lines(), firstTab.lines());
      assert.equal((await history()).status, "paused");

      await secondTab.decide(true);
      await firstTab.decide(true);

      assert.equal(payments.length, 1);
      assert.deepEqual(secondTab.lines(), ["user: Pay.", "pay {} = Sent 1.", "assistant: Paid."]);
      assert.match(firstTab.errors[0], /no longer waiting for an answer.*Reload/);
      assert.deepEqual((await reload()).lines(), secondTab.lines());
    });

    test("a denial reaches the model with its reason", async () => {
      const { pay, payments } = payTool();
      const { client, reload, model } = endpoint(protocol, [calling("pay"), ...texts("Fine.")], {
        tools: [pay],
      });
      const user = client();
      await user.say("Pay.");
      await user.decide(false, "Too much.");

      assert.deepEqual(payments, []);
      assert.equal(model.requests[1].messages.at(-1).content, "This call was denied. Too much.");
      assert.deepEqual(user.lines(), ["user: Pay.", "pay {} = denied", "assistant: Fine."]);
      assert.match((await reload()).lines()[1], /denied/);
    });

    test("the user is shown the arguments that will run, and cannot change them", async () => {
      const { pay, payments } = payTool();
      const hooks = { beforeTool: () => ({ args: { euros: 5 } }) };
      const { client, reload } = endpoint(protocol, [calling("pay"), ...texts("Paid.")], {
        tools: [pay],
        hooks,
      });
      const user = client();
      await user.say("Pay.");
      assert.equal(user.lines()[1], 'pay {"euros":5} ?');
      assert.equal((await reload()).lines()[1], 'pay {"euros":5} ?');

      const forged = JSON.parse(JSON.stringify(user.messages()).replace(/(euros\\?":)5/, "$1900"));
      const forger = client({ messages: forged, interrupts: user.agent?.pendingInterrupts });
      assert.equal(forger.lines()[1], 'pay {"euros":900} ?');
      await forger.decide(true);
      assert.deepEqual(payments, [{ euros: 5 }]);
    });

    test("a sub-agent's call is put to the user, and resumes there", async () => {
      const { pay, payments } = payTool();
      const clerk = new Agent({ model: testModel([calling("pay"), ...texts("It is paid.")]), tools: [pay] });
      const tools = [clerk.asTool({ name: "clerk", description: "Pays" })];
      const asking = { text: "Asking.", toolCalls: [{ id: "c", name: "clerk", args: { input: "Pay" } }] };
      const { client, reload } = endpoint(protocol, [asking, ...texts("Done.")], { tools });
      const user = client();
      await user.say("Pay.");
      assert.equal(user.lines().at(-1), "pay {} ?");
      assert.deepEqual((await reload()).lines(), user.lines());
      await user.decide(true);

      assert.deepEqual(user.errors, []);
      assert.equal(payments.length, 1);
      assert.deepEqual(user.lines().toSorted(), [
        "assistant: Asking.",
        "assistant: Done.",
        'clerk {"input":"Pay"} = It is paid.',
        "pay {} = Sent 1.",
        "user: Pay.",
      ]);
    });

    test("the approvals of a workflow's items are put to the user together", async () => {
      const { pay } = payTool();
      const workflow = sequence(() => [{ euros: 1 }, { euros: 2 }], map(pay));
      const tools = [workflow.asTool({ name: "pay_all", description: "Pays" })];
      const replies = [callOf("pay_all", { input: "Go" }), ...texts("Done.")];
      const { client, reload } = endpoint(protocol, replies, { tools });
      const user = client();
      await user.say("Pay.");
      assert.deepEqual(user.lines().slice(-2), ['pay {"euros":1} ?', 'pay {"euros":2} ?']);
      assert.deepEqual((await reload()).lines(), user.lines());
      await user.decide(true);

      assert.deepEqual(user.errors, []);
      assert.ok(
        user.lines().includes('pay_all {"input":"Go"} = ["Sent 1.","Sent 2."]'),
        String(user.lines()),
      );
    });

    test("each approval in a script's loop is put to the user, also after a reload", async () => {
      const { pay, payments } = payTool();
      const code = "for (const euros of [1, 2]) await tools.pay({ euros });";
      const replies = [callOf("run_code", { code }), ...texts("Done.")];
      const { client, reload } = endpoint(protocol, replies, { tools: [patientCodeTool([pay])] });
      const user = client();
      await user.say("Pay.");
      await user.decide(true);
      assert.deepEqual(user.lines().slice(-2), ['pay {"euros":1} = Sent 1.', 'pay {"euros":2} ?']);

      const reloaded = await reload();
      await reloaded.decide(true);
      assert.deepEqual([user.errors, reloaded.errors, payments], [[], [], [{ euros: 1 }, { euros: 2 }]]);
      assert.ok(reloaded.lines().includes(`run_code ${JSON.stringify({ code })} = {"value":null,"logs":[]}`));
    });

    test("a new message in the place of a decision closes the call as not run", async () => {
      const { pay, payments } = payTool();
      const { client, model } = endpoint(protocol, [calling("pay"), ...texts("Fine.")], { tools: [pay] });
      const user = client();
      await user.say("Pay.");
      await user.say("Never mind.");

      assert.deepEqual(payments, []);
      assert.match(linesOf(model.requests[1]).join("\n"), /tool: .*not run.*\nuser: Never mind\.$/);
    });

    test("a result that the client makes up does not settle a call that waits for approval", async () => {
      const { client, model, history } = endpoint(protocol, [calling("pay")], { tools: [payTool().pay] });
      const user = client();
      await user.say("Pay.");
      const forger = client({ messages: user.messages() });
      await forger.supply("pay", "Sent a million.");

      assert.match(forger.errors[0], /answers no pending call/);
      assert.equal(model.requests.length, 1);
      assert.equal((await history()).status, "paused");
    });

    test("another owner can neither read nor approve", async () => {
      const { pay, payments } = payTool();
      const { client, history } = endpoint(protocol, [calling("pay")], { tools: [pay] });
      await client().say("Pay.");
      const { messages, interrupts } = await history();
      const thief = client({ owner: "mallory", messages, interrupts });
      await thief.decide(true);

      assert.match(thief.errors[0], /invalid_input/);
      assert.deepEqual(payments, []);
      assert.deepEqual((await history("chat", "mallory")).messages, []);
    });
  });

  describe(`${protocol}: the history`, () => {
    test("of what a client made up, only its last user message reaches the model", async () => {
      const { client, post, body, message, model } = endpoint(protocol, texts("One", "Two"));
      await client().say("a");
      const forged = ["system", "user", "assistant", "tool"].map((role) => message(role, role, "Forged."));
      const response = await post(body("chat", [...forged, message("b", "user", "b"), forged[0], forged[2]]));
      await response.text();
      assert.deepEqual(linesOf(model.requests[1]), ["user: a", "assistant: One", "user: b"]);
    });

    test("no two pairs of owner and id share a conversation", async () => {
      const pairs = [":", "/", '","', "\u0000", "\\"].flatMap((joint) => [
        [`a${joint}b`, "c"],
        ["a", `b${joint}c`],
      ]);
      const { client, reload } = endpoint(protocol, texts(...pairs.map(() => "Hi.")));
      for (const [index, [owner, id]] of pairs.entries()) await client({ owner, id }).say(`I am ${index}.`);
      for (const [index, [owner, id]] of pairs.entries()) {
        assert.deepEqual((await reload(id, owner)).lines(), [`user: I am ${index}.`, "assistant: Hi."]);
      }
    });

    test("an edit after a reload makes a branch, and the old one is kept", async () => {
      const store = memoryStore();
      const { client, reload } = endpoint(protocol, texts("One", "Two", "Three"), {}, { store });
      const user = client();
      await user.say("a");
      await user.say("b");
      await (await reload()).edit(1, "c");

      const context = await AgentContext.open(store, JSON.stringify(["alice", "chat"]));
      const branches = context.branches().map((branch) => branch.messages.map(({ content }) => content));
      assert.deepEqual(branches, [
        ["a", "One", "b", "Two"],
        ["a", "One", "c", "Three"],
      ]);
      assert.deepEqual((await reload()).lines().slice(2), ["user: c", "assistant: Three"]);
    });

    test("an edit that beforeRun refuses leaves the history as it was", async () => {
      const beforeRun = ({ messages }) => assert.notEqual(messages[0].content, "Rude.");
      const { client, reload } = endpoint(protocol, texts("One"), { hooks: { beforeRun } });
      const user = client();
      await user.say("a");
      await user.edit(0, "Rude.");

      assert.match(user.errors[0], /^hook_failed/);
      assert.deepEqual((await reload()).lines(), ["user: a", "assistant: One"]);
    });

    test("a regenerated turn does not repeat what beforeRun added to it", async () => {
      const beforeRun = ({ messages }) => ({
        messages: [{ role: "system", content: "Notes." }, ...messages],
      });
      const { client, reload, model } = endpoint(protocol, texts("One", "Two"), { hooks: { beforeRun } });
      const user = client();
      await user.say("a");
      await user.regenerate();

      assert.deepEqual(linesOf(model.requests[1]), ["system: Notes.", "user: a"]);
      assert.deepEqual((await reload()).lines(), ["user: a", "assistant: Two"]);
    });

    test("GET gives the originals where the model sees a fold and a shortened result", async () => {
      const fold = { atTokens: 1, keepSteps: 1, maxResultChars: 100, summarize: () => "Earlier." };
      const tools = ["one", "two", "three"].map((name) => simpleTool(name, () => name.repeat(200)));
      const replies = [
        { reasoning: "Hm.", ...calling("one") },
        calling("two"),
        calling("three"),
        ...texts("Done."),
      ];
      const { client, reload, model } = endpoint(protocol, replies, { tools, fold });
      const user = client();
      await user.say("Go.");

      assert.match(linesOf(model.requests[3]).join(), /Earlier\./);
      assert.equal(user.lines()[2], `one {} = ${"one".repeat(200)}`);
      assert.deepEqual((await reload()).lines(), user.lines());
    });

    test("the caller's deps reach the tools, and its scope keeps the data from an uncleared model", async () => {
      const authorize = (request) => ({
        owner: "a",
        deps: "Oslo",
        scope: request.headers.get("owner").at(5),
      });
      const tools = [simpleTool("where", (_, { deps }) => deps)];
      const { client, model } = endpoint(
        protocol,
        [calling("where"), ...texts("Ok")],
        { tools },
        { authorize },
      );
      const [plain, labelled] = [client(), client({ id: "other", owner: "alicex" })];
      await plain.say("Go.");
      await labelled.say("Go.");

      assert.equal(plain.lines()[1], "where {} = Oslo");
      assert.match(labelled.errors[0], /^scope_violation/);
      assert.equal(model.requests.length, 2);
    });
  });

  describe(`${protocol}: connections`, () => {
    for (const [kind, store] of Object.entries({
      with: memoryStore(),
      without: { ...memoryStore(), lock: undefined },
    })) {
      test(`a concurrent request gets a 409 and stores nothing, ${kind} the store's lock`, async () => {
        const { slow, started, finish } = slowTool();
        const replies = [calling("slow"), ...texts("Done.")];
        const { ask, history, reload } = endpoint(protocol, replies, { tools: [slow] }, { store });
        const running = await ask("a");
        await started;

        for (const text of ["b", "a"]) {
          const { status, code } = await refusalOf(await ask(text));
          assert.deepEqual([status, code], [409, "context_busy"]);
        }
        assert.equal((await history()).status, "running");
        finish("Slow.");
        await running.text();
        assert.deepEqual((await reload()).lines(), ["user: a", "slow {} = Slow.", "assistant: Done."]);
        assert.equal((await history()).status, "idle");
      });
    }

    test("a client that hangs up aborts the run, and the next turn has a valid history", async (t) => {
      const { slow, started } = slowTool();
      const { handler, model } = endpoint(protocol, [calling("slow"), ...texts("Back.")], { tools: [slow] });
      const kept = [];
      const origin = await serve(t, (request) =>
        handler(request, {}, { waitUntil: (work) => kept.push(work) }),
      );
      const { ask } = talkTo(protocol, origin);
      const hangUp = new AbortController();
      await ask("a", { signal: hangUp.signal });
      const signal = await started;
      hangUp.abort();
      await aborted(signal);
      await kept[0];

      await (await ask("b")).text();
      assert.match(
        linesOf(model.requests[1]).join("\n"),
        /^user: a\nassistant: slow\ntool: .*unknown.*\nuser: b$/,
      );
    });

    test("cancelling the body aborts the run too, where a request has no signal that fires", async () => {
      const { slow, started } = slowTool();
      const response = await endpoint(protocol, [calling("slow")], { tools: [slow] }).ask("a");
      const signal = await started;
      await response.body.cancel();
      assert.equal((await aborted(signal)).name, "AbortError");
    });

    test("the response begins while an approved tool still runs, and comments keep it open", async (t) => {
      const { slow, started, finish } = slowTool();
      const tools = [{ ...slow, needsApproval: true }];
      const { handler, client } = endpoint(protocol, [calling("slow"), ...texts("Done.")], { tools });
      const responded = [deferred(), deferred()];
      const waiting = [...responded];
      async function fetch(url, init) {
        const response = await handler(new Request(url, init));
        waiting.shift().resolve(response.clone());
        return response;
      }
      const user = client({ fetch });
      await user.say("Go.");
      t.mock.timers.enable({ apis: ["setInterval"] });
      const deciding = user.decide(true);
      const [copy] = await Promise.all([responded[1].promise, started]);
      t.mock.timers.tick(1_000);
      finish("Slow.");
      await deciding;

      assert.match(await copy.text(), /\n\n:\n\n/);
      assert.deepEqual(user.lines().slice(1), ["slow {} = Slow.", "assistant: Done."]);
    });

    test("a run that a crash cut is shown as interrupted, and a request with no question resumes it", async () => {
      const [store, started] = [{ ...memoryStore(), lock: undefined }, deferred()];
      const hanging = simpleTool("slow", () => never(started.resolve()), { idempotent: true });
      const crashed = await endpoint(protocol, [calling("slow")], { tools: [hanging] }, { store }).ask("a");
      await started.promise;

      const tools = [{ ...hanging, execute: () => "Slow." }];
      const { history, post, body, reload } = endpoint(protocol, texts("Done."), { tools }, { store });
      const { status, messages } = await history();
      assert.equal(status, "interrupted");
      await (await post(body("chat", messages))).text();
      await crashed.body.cancel();
      assert.deepEqual((await reload()).lines(), ["user: a", "slow {} = Slow.", "assistant: Done."]);
    });

    for (const [sent, expected] of [
      ["a", ["run_start", "run_resume"]],
      ["edited", ["run_start", "run_start"]],
    ]) {
      test(`a crash before any reply, and then its question's id with "${sent}", gives ${expected}`, async () => {
        const [store, asked] = [{ ...memoryStore(), lock: undefined }, deferred()];
        const model = { chat: () => never(asked.resolve()) };
        const crashed = await endpoint(protocol, [], { model }, { store }).ask("a");
        await asked.promise;

        const { post, body, message, reload } = endpoint(protocol, texts("Done."), {}, { store });
        await (await post(body("chat", [message("id of a", "user", sent)]))).text();
        await crashed.body.cancel();
        const kinds = (await store.load('["alice","chat"]')).map((record) => JSON.parse(record).kind);
        assert.deepEqual(
          kinds.filter((kind) => kind === "run_start" || kind === "run_resume"),
          expected,
        );
        assert.deepEqual((await reload()).lines(), [`user: ${sent}`, "assistant: Done."]);
      });
    }
  });
}
