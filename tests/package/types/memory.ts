import { createOpenAI } from "@ai-sdk/openai";
import { Agent } from "agentfold";
import { fromEmbeddingModel } from "agentfold/ai-sdk";
import { Memory, type MemoryHit, memoryTools, recall } from "agentfold/memory";
import { memoryStore } from "agentfold/stores";
import { expectType } from "./expect-type.js";
import { forBilling, forUser, model, type User } from "./with-types/app.js";

const openai = createOpenAI();
const embed = fromEmbeddingModel(openai.embedding("small"), {
  providerOptions: { openai: { dimensions: 8 } },
});
// @ts-expect-error: it is a language model
fromEmbeddingModel(openai("gpt"));

const notesOf = ({ user }: User) => Memory.open(memoryStore(), user, { embed });

export async function use(memory: Memory, cursor: string | undefined) {
  await memory.add([{ id: "a", text: "b", vector: new Float32Array(8), expiresAt: new Date() }]);
  await memory.add((await memory.list({ cursor })).documents);
  expectType(await memory.search("a", { where: { team: ["x", "y"] } })).toBe<MemoryHit[]>();
  // @ts-expect-error: it would match every user's documents
  await memory.search("a", { where: { user: undefined as string | undefined } });

  // A memory that is given as it is needs no deps.
  new Agent({ model, tools: memoryTools(memory), hooks: [recall(memory)] }).run("Go");
  new forBilling.Agent({ model, tools: memoryTools(memory), hooks: recall(memory) });

  let vectors = await new Agent({ model: embed }).embed(["a"]);
  expectType(vectors.model).toBe<string | undefined>();
  vectors = [];
}

new forUser.Agent({ model, tools: memoryTools(notesOf, { write: true }), hooks: [recall(notesOf)] });
// @ts-expect-error: its runs have no user
new forBilling.Agent({ model, tools: memoryTools(notesOf) });
// @ts-expect-error: its runs have no user
new forBilling.Agent({ model, hooks: [recall(notesOf)] });
