import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, ModelRegistry, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { callOnce, simpleTool } from "../support/tools.mjs";

const LONG = `The code is 4711. ${"word ".repeat(400)}`;
const FOLD = { atTokens: 100, keepSteps: 0, unfoldTool: true, summarize: () => "In short." };

function clearedAgent(model, fold) {
  const models = new ModelRegistry().registerAdapter("cleared", model, { allowScopes: ["medical"] });
  return new Agent({ models, model: "cleared", fold });
}

/** Folds all that is in `context`, and gives the fold's id. */
async function foldAll(context) {
  const run = clearedAgent(testModel([{ text: "Done." }]), FOLD).run("Go.", { context });
  return ofType(await collect(run), "fold")[0].id;
}

/** The result that a model gets for calling `unfold` with `args`. */
async function modelUnfolds(context, args, maxResultChars) {
  const model = testModel([{ toolCalls: [{ id: "u", name: "unfold", args }] }, { text: "Done." }]);
  await clearedAgent(model, { unfoldTool: true, maxResultChars }).run("Recall.", { context }).result;
  return context.messages.at(-2);
}

test("maxResultChars cuts between characters, and the original is kept", async () => {
  const faces = "😀".repeat(10);
  const fold = { maxResultChars: 3 };
  const { content, result, context } = await callOnce(
    simpleTool("faces", () => faces),
    {},
    { fold },
  );

  assert.equal(content, "😀😀😀\n[7 more characters were cut]");
  assert.equal(result, faces);
  assert.equal(context.unfold("call_1")[0].content, faces);
});

test("a result of exactly maxResultChars stays whole", async () => {
  const exact = simpleTool("exact", () => "abc");
  assert.equal((await callOnce(exact, {}, { fold: { maxResultChars: 3 } })).content, "abc");
});

test("a summary names its id, and the model reads what is behind it, with its scopes", async () => {
  const context = new AgentContext([{ ...userMessage(LONG), scopes: ["medical"] }]);
  const id = await foldAll(context);
  assert.ok(context.messages[0].content.includes(`"${id}"`));

  const { content, scopes } = await modelUnfolds(context, { id });
  assert.equal(content, `User: ${LONG}\n`);
  assert.deepEqual(scopes, ["medical"]);
});

test("the model reads in pieces of maxResultChars, each of which says where to go on", async () => {
  const context = new AgentContext([userMessage(LONG)]);
  const id = await foldAll(context);

  const first = await modelUnfolds(context, { id }, 10);
  const second = await modelUnfolds(context, { id, offset: 10 }, 10);
  const beyond = await modelUnfolds(context, { id, offset: 10_000 }, 10);
  assert.equal(first.content, "User: The \n[More follows from offset 10.]");
  assert.equal(second.content, "code is 47\n[More follows from offset 20.]");
  assert.equal(beyond.isError, true);
});

test("the model cannot read a fold on another branch, though the caller can", async () => {
  const context = new AgentContext();
  const start = context.snapshot();
  context.add(userMessage(LONG));
  const id = await foldAll(context);
  context.restore(start);

  const { content, isError } = await modelUnfolds(context, { id });
  assert.equal(isError, true);
  assert.doesNotMatch(content, /The code/);
  assert.deepEqual(context.unfold(id), [userMessage(LONG)]);
});

test("a tool of the caller's cannot take the name unfold", () => {
  const options = { model: testModel([]), tools: [simpleTool("unfold", () => "")], fold: FOLD };
  assert.throws(() => new Agent(options), { code: "invalid_config", message: /"unfold"/ });
});
