import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Agent, AgentContext } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, typesOf } from "../support/events.mjs";
import { callEvent, DONE, deltaEvent, finishEvent, modelFor, textReply } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

/** Runs on `context` again, and checks that each call in the request is followed by its one result. */
async function assertServesNewRun(context) {
  const provider = stubProvider([textReply("Fine")]);
  const { text } = await new Agent({ model: modelFor(provider) }).run("Again", { context }).result;
  assert.equal(text, "Fine");

  let unanswered = [];
  for (const message of provider.requests[0].body.messages) {
    if (message.role === "tool") {
      assert.equal(message.tool_call_id, unanswered.shift());
    } else {
      assert.deepEqual(unanswered, []);
      unanswered = (message.tool_calls ?? []).map(({ id }) => id);
    }
  }
}

/** Waits a turn before each piece, so that the run is no further than its reader. */
function* paced(pieces) {
  for (const piece of pieces) {
    yield nextTurn();
    yield piece;
  }
}

function startTwoSteps(options) {
  const calls = [callEvent({ id: "a", name: "work" }, 0), callEvent({ id: "b", name: "work" }, 1)];
  const provider = stubProvider([
    () =>
      sseResponse(
        paced([deltaEvent({ reasoning_content: "Hm" }), ...calls, finishEvent("tool_calls"), DONE]),
      ),
    () => sseResponse(paced([deltaEvent({ content: "Done" }), finishEvent("stop"), DONE])),
  ]);
  const tools = [simpleTool("work", () => nextTurn("worked"))];
  return new Agent({ model: modelFor(provider), tools }).run("Go", options);
}

for (const scheduling of ["parallel", "serial"]) {
  test(`after an abort at any event of a ${scheduling} run, its context serves a new run`, async (t) => {
    const types = typesOf(await collect(startTwoSteps({ scheduling })));
    for (const [position, type] of types.entries()) {
      await t.test(`at event ${position}, ${type}`, async () => {
        const run = startTwoSteps({ scheduling });
        let seen = 0;
        const events = await collect(run, () => {
          if (seen++ === position) run.abort();
        });

        const { status, context } = events.at(-1).result;
        assert.equal(status, position < types.lastIndexOf("message") ? "aborted" : "completed");
        await assertServesNewRun(context);
      });
    }
  });
}

test("an abort from inside a tool that never returns ends the run, and signals the tool", async () => {
  const reason = new Error("Enough");
  let toolSignal;
  const hang = simpleTool("hang", (_args, { signal }) => {
    toolSignal = signal;
    run.abort(reason);
    return never();
  });
  const tools = [simpleTool("before", () => "worked"), hang, simpleTool("after", () => "worked")];
  const model = testModel([calling("before", "hang", "after")]);
  const run = new Agent({ model, tools, scheduling: "serial" }).run("Go");
  const { status, context } = await run.result;

  assert.equal(status, "aborted");
  assert.equal(await aborted(toolSignal), reason);
  const [before, interrupted, after] = context.messages.slice(2);
  assert.equal(before.content, "worked");
  assert.match(interrupted.content, /unknown/);
  assert.match(after.content, /not run/);
  await assertServesNewRun(context);
});

test("a result that comes after the abort changes nothing", async () => {
  const late = deferred();
  const slow = simpleTool("slow", () => {
    run.abort();
    return late.promise;
  });
  const run = new Agent({ model: testModel([calling("slow")]), tools: [slow] }).run("Go");
  const { context } = await run.result;
  const atAbort = context.messages;
  late.resolve("too late");
  await nextTurn();
  assert.deepEqual(context.messages, atAbort);
});

test("the context is free as soon as abort returns", async () => {
  const context = new AgentContext();
  new Agent({ model: { chat: never } }).run("Go", { context }).abort();
  await assertServesNewRun(context);
});

for (const name of ["beforeRun", "beforeStep", "beforeTool", "afterTool"]) {
  test(`an abort ends a run that is stuck in ${name}`, async () => {
    const stuck = deferred();
    const hook = () => {
      stuck.resolve();
      return never();
    };
    const run = startTwoSteps({ hooks: { [name]: hook } });
    await stuck.promise;
    run.abort();

    const { status, context } = await run.result;
    assert.equal(status, "aborted");
    await assertServesNewRun(context);
  });
}

test("afterRun sees an aborted run once, however often it is aborted", async (t) => {
  const afterRun = t.mock.fn();
  const run = startTwoSteps({ hooks: { afterRun } });
  for await (const _event of run) {
    run.abort();
    run.abort();
    break;
  }
  assert.deepEqual(
    afterRun.mock.calls.map((call) => call.arguments[0].status),
    ["aborted"],
  );
});

test("a signal aborts the run and closes its connection", async (t) => {
  const provider = await startProvider(t, [sseResponse([deltaEvent({ content: "Hel" }), never()])]);
  const controller = new AbortController();
  const run = new Agent({ model: modelFor(provider) }).run("Go", { signal: controller.signal });
  await collect(run, ({ type }) => {
    if (type === "text_delta") controller.abort();
  });

  assert.equal((await run.result).status, "aborted");
  await aborted(provider.requests[0].signal);
});

test("leaving a for await aborts the run and closes its connection", async (t) => {
  const provider = await startProvider(t, [sseResponse([deltaEvent({ content: "Hel" }), never()])]);
  const run = new Agent({ model: modelFor(provider) }).run("Go");
  for await (const { type } of run) if (type === "text_delta") break;

  assert.equal((await run.result).status, "aborted");
  await aborted(provider.requests[0].signal);
});

test("with a signal that is aborted already, nothing is sent", async () => {
  const model = testModel([{ text: "Hi" }]);
  const { status } = await new Agent({ model }).run("Go", { signal: AbortSignal.abort() }).result;
  await nextTurn();
  assert.equal(status, "aborted");
  assert.deepEqual(model.requests, []);
});

test("a run leaves no listener on a signal that outlives it", async () => {
  const { signal } = new AbortController();
  const agent = new Agent({ model: testModel([{ text: "Hi" }, { error: "broken" }]) });
  await agent.run("Go", { signal }).result;
  await assert.rejects(agent.run("Go", { signal }).result, /broken/);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});
