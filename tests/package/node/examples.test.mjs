import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { textReply } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const jsonReply = (value) => textReply(JSON.stringify(value));

/** Runs a copy of an example, so that its `agentfold` is the installed package and not the checkout. */
async function runExample(t, name, args, env) {
  const directory = await mkdtemp(join(tmpdir(), "agentfold-example-"));
  t.after(() => rm(directory, { recursive: true }));
  await cp(pathOf("../../../examples"), directory, { recursive: true });
  await symlink(pathOf("../node_modules"), join(directory, "node_modules"));
  return promisify(execFile)(process.execPath, [join(directory, name, "main.mjs"), ...args], { env });
}

/** What the example printed, and the messages of each request that it made. */
async function play(t, name, input, replies) {
  const { baseURL, requests } = await startProvider(t, replies);
  const env = { AGENTFOLD_BASE_URL: baseURL, AGENTFOLD_MODEL: "mock" };
  const { stdout } = await runExample(t, name, [input], env);
  return { stdout, sent: requests.map((request) => request.body.messages) };
}

for (const team of ["billing", "technical"]) {
  test(`the support example hands the customer's own words to the ${team} specialist`, async (t) => {
    const replies = [jsonReply({ team }), textReply("Try this.")];
    const { stdout, sent } = await play(t, "support", "Help me.", replies);

    assert.equal(stdout, `Handed over to: ${team}\nAnswer: Try this.\n`);
    assert.match(sent[1][0].content, new RegExp(`${team} specialist`));
    assert.deepEqual(sent[1].slice(1), [{ role: "user", content: "Help me." }]);
  });
}

test("the review example rewrites with the feedback until the reviewer approves", async (t) => {
  const { stdout, sent } = await play(t, "review", "Announce the move.", [
    textReply("We move."),
    jsonReply({ approved: false, feedback: "Say when." }),
    textReply("We move on Monday."),
    jsonReply({ approved: true, feedback: "Clear." }),
  ]);

  assert.equal(stdout, "Review: Say when.\nReview: Clear.\nApproved: We move on Monday.\n");
  assert.deepEqual(JSON.parse(sent[2].at(-1).content), {
    brief: "Announce the move.",
    draft: "We move.",
    approved: false,
    feedback: "Say when.",
  });
});

test("the review example stops after three rounds, and says that the draft is not approved", async (t) => {
  const round = (draft) => [textReply(draft), jsonReply({ approved: false, feedback: "No." })];
  const { stdout } = await play(t, "review", "Announce the move.", ["One", "Two", "Three"].flatMap(round));
  assert.match(stdout, /\nNot approved: Three\n$/);
});

for (const name of ["support", "review"]) {
  test(`without a provider, the ${name} example says what to set`, async (t) => {
    await assert.rejects(runExample(t, name, [], {}), { code: 1, stderr: /^Error: Set AGENTFOLD_MODEL/ });
  });
}
