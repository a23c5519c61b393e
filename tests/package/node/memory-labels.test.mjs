// Generated agents copy all that they see into searches, notes and sub-agents, over several conversations.
//
// Each secret is a word that names its label. No model may ever get one that it is not cleared for, whatever way the
// word has taken. `MEMORY_SEEDS=5000` tries more.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { Memory, memoryTools, recall } from "agentfold/memory";
import { memoryStore } from "agentfold/stores";
import { seededRandom } from "../support/random.mjs";

const SEEDS = Number(process.env.MEMORY_SEEDS || 80);
const LABELS = ["red", "green", "blue"];

const secretsOf = (labels) => labels.map((label) => `secret0${label}`).join(" ");
const labelsIn = (data) => LABELS.filter((label) => JSON.stringify(data).includes(`secret0${label}`));

async function play(seed, tally) {
  const random = seededRandom(seed);
  const someLabels = (inFour) => LABELS.filter(() => random(4) < inFour);
  const leaks = [];

  function receive(traits, data) {
    const labels = labelsIn(data);
    leaks.push(
      ...labels.filter((label) => !traits.allowScopes.includes(label)).map((it) => `${it} to ${traits.id}`),
    );
    return labels;
  }

  function embedder(id) {
    const traits = { id, allowScopes: someLabels(2) };
    async function embed(texts) {
      tally.embedded += receive(traits, texts).length;
      if (random(8) === 0) throw new Error("Down");
      return texts.map(() => [random(9), 1]);
    }
    return { ...traits, embed };
  }

  function chatModel(id) {
    const traits = { id, allowScopes: someLabels(3) };
    async function chat({ messages, tools }) {
      const text = `topic ${secretsOf(receive(traits, messages))}`;
      tally.recalled += labelsIn(messages.filter(({ content }) => content.startsWith("<retrieved>"))).length;
      const { name, parameters } = tools[random(tools.length + 1)] ?? {};
      if (!name) return { content: text };
      const noteId = JSON.stringify(messages).match(/note-\w+/)?.[0] ?? "none";
      const [field] = parameters.required;
      return { toolCalls: [{ name, args: { [field]: field === "id" ? noteId : text } }] };
    }
    return { ...traits, chat };
  }

  const store = memoryStore();
  const embed = [embedder("first"), embedder("second")];
  const open = () => Memory.open(store, "shared", { embed });

  function newAgent(mayDelegate) {
    const tools = memoryTools(open, { write: true, readScopes: someLabels(1) });
    if (mayDelegate) tools.push(newAgent(false).asTool({ name: "ask", description: "Asks" }));
    const hooks =
      random(3) > 0 ? [recall(open, { readScopes: someLabels(1), includeUnmatched: random(2) > 0 })] : [];
    const fold = random(3) === 0 ? { atTokens: 100, keepSteps: 1 } : undefined;
    return new Agent({ model: [chatModel("chat"), chatModel("fallback")], tools, hooks, fold, maxSteps: 4 });
  }

  const expecting = (code) => (error) => assert.equal(error.code, code, `seed ${seed}: ${error.stack}`);
  for (let turn = 0; turn < 6; turn++) {
    const scopes = someLabels(1);
    const document = { id: `${random(3)}`, text: `topic ${secretsOf(scopes)}`, scopes };
    await (await open()).add([document]).catch(expecting("provider"));

    const scope = someLabels(1);
    const context = await AgentContext.open(store, `${random(3)}`);
    await newAgent(true)
      .run(`topic ${secretsOf(scope)}`, { context, scope })
      .result.catch(expecting("scope_violation"));
  }

  assert.deepEqual(leaks, [], `seed ${seed}`);
  for (const { text, scopes, metadata } of (await (await open()).list()).documents) {
    assert.deepEqual(
      labelsIn(text).filter((label) => !scopes.includes(label)),
      [],
      `seed ${seed}`,
    );
    if (metadata?.remembered) tally.remembered += labelsIn(text).length;
  }
}

test("labels travel into a memory and out of it, and no model gets what it is not cleared for", async (t) => {
  t.mock.method(console, "warn", () => {});
  const tally = { embedded: 0, recalled: 0, remembered: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) await play(seed, tally);
  // Secrets did take each of the ways.
  assert.ok(Math.min(...Object.values(tally)) > SEEDS / 2, JSON.stringify(tally));
});
