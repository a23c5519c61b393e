// What the views say of replies, calls and requests that did not go the ordinary way.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AgentContext, assistantMessage, toolMessage, userMessage } from "agentfold";
import { callEvent, DONE, deltaEvent, errorReply, finishEvent, textReply } from "../support/openai.mjs";
import { openPlayground, textsOf } from "../support/playground.mjs";
import { startProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { deferred, never } from "../support/waiting.mjs";

const EMAIL = { to: "a", subject: "b", body: "c" };
const UNKNOWN = "This call was interrupted, and its outcome is unknown: it may or may not have taken effect.";

test("a reply that was stopped, cut off or filtered, and a denied call, are marked in every view", async (t) => {
  const { page, log, connectProvider, say, ask, sees, click, idle } = await openPlayground(t);
  const [steered, silent] = [deferred(), deferred()];
  const email = callEvent({ id: "a", name: "send_email", args: EMAIL });
  await connectProvider(t, [
    sseResponse([deltaEvent({ content: "Half" }), never()]),
    sseResponse([deltaEvent({ content: "Long" }), steered.promise, finishEvent("length"), DONE]),
    sseResponse([finishEvent("content_filter"), DONE]),
    sseResponse([email, finishEvent("tool_calls"), DONE]),
    () => {
      silent.resolve();
      return sseResponse([never()]);
    },
    textReply("Whole"),
  ]);
  await say("One");
  await sees("Half");
  await click("Stop");
  await log.getByRole("button", { name: "Continue" }).waitFor();
  // The run goes on after this reply, so the run's ending does not tell of it.
  await say("Two");
  await sees("Long");
  await say("Three");
  await sees("Steers the next step");
  steered.resolve();
  await sees("content filter");
  await idle();
  await say("Four");
  await click("Deny");
  await silent.promise;
  await click("Stop");
  await idle();
  await ask("Five", "Whole");

  async function assertMarked() {
    assert.deepEqual(await textsOf(log.locator(".markdown, .ending")), [
      "Half",
      "You stopped the run. This is the reply so far.",
      "Long",
      "This reply was cut off at the model's limit of output tokens.",
      "The provider's content filter ended this reply.",
      "You stopped the run.",
      "Whole",
    ]);
    assert.equal(await log.getByRole("img", { name: "Denied" }).count(), 1);
    await click("Tree");
    assert.deepEqual(await textsOf(page.locator(".node .mark")), [
      "stopped",
      "cut off",
      "filtered",
      "stopped",
    ]);
    await click("Timeline");
    const runs = (await textsOf(page.locator(".waterfall"))).reverse().join(" ");
    assert.match(runs, /One .*stopped · Half.* Two .*cut off.*filtered.* Four .*denied/);
    assert.match(runs, / Four .*stopped.* Five /);
    assert.doesNotMatch(runs, /failed/);
  }

  await assertMarked();
  await page.reload();
  await sees("Whole");
  await assertMarked();
});

test("a fallback to a model of the same name goes by its id, and small or partial costs are told truly", async (t) => {
  const { page, click, ask } = await openPlayground(t);
  const call = callEvent({ id: "a", name: "calculator", args: { expression: "1" } });
  const priced = await startProvider(t, [
    sseResponse([call, finishEvent("tool_calls"), DONE]),
    errorReply(401, "No."),
  ]);
  const unpriced = await startProvider(t, [textReply("Done.")]);
  const twin = { protocol: "openai-compat", model: "twin", allowScopes: [] };
  const models = [
    { ...twin, id: "first", baseURL: priced.baseURL, price: { input: 0.1, output: 0.2 } },
    { ...twin, id: "second", baseURL: unpriced.baseURL },
  ];
  const settings = JSON.stringify({ models, chains: { model: ["first", "second"] } });
  await page.evaluate((text) => localStorage.setItem("agentfold.settings", text), settings);
  await page.reload();
  await ask("Go.", "Done.");

  await click("Timeline");
  const names = await textsOf(page.locator(".waterfall .model .bar-name"));
  assert.deepEqual(names, ["first", "first", "second"]);
  assert.deepEqual(await textsOf(page.locator(".waterfall :is(.agent, .model) .bar-facts")), [
    "20 in · 10 out · at least $0.000002 (a model has no price)",
    "10 in · 5 out · $0.000002",
    "failed with auth",
    "fallback · 10 in · 5 out",
  ]);
});

test("the scripted model says that an email was sent, or was not, only if it knows", async (t) => {
  const { log, importFile, click } = await openPlayground(t);
  const tour = ["Prepare the renewal for customer C-1042 and email it.", "send_email"];
  const quotes = ["Use code mode to email three quotes.", "run_code"];
  const failedScript = (calls) => `Error: Late\nIts calls, in order, of which none was undone:\n${calls}`;
  for (const [[question, name], result, state, answer] of [
    [tour, UNKNOWN, "Outcome unknown", /^I cannot tell/],
    [tour, "This call was not run.", "Not run", /^I did not send it/],
    [quotes, failedScript("1 × send_email: outcome unknown"), "Failed", /I cannot tell/],
    [quotes, failedScript("1 × calculator: failed or denied"), "Failed", /I sent no quotes/],
  ]) {
    const context = new AgentContext([
      userMessage(question),
      assistantMessage("", [{ id: "a", name, args: {} }]),
      { ...toolMessage("a", result), isError: true },
    ]);
    await importFile("run.json", JSON.stringify(context));
    await log.getByRole("img", { name: state }).waitFor();
    await click("Continue");
    await log.getByText(answer).waitFor();
  }
});
