import assert from "node:assert/strict";
import { Memory } from "agentfold/memory";
import { memoryStore } from "agentfold/stores";
import { fakeEmbedder } from "../../../support/embedder.mjs";
import { numbered } from "../../../support/store-conformance.mjs";

export const EXAMPLES = {
  async embedAgain(example) {
    const store = memoryStore();
    const old = await Memory.open(store, "a", { embed: fakeEmbedder({ id: "old" }) });
    await old.add(numbered(250).map((id) => ({ id, text: `cat ${id}` })));

    const embed = fakeEmbedder();
    const { embedAgain } = await example.inNode();
    await embedAgain(await Memory.open(store, "a", { embed }));
    assert.equal(new Set(embed.texts).size, 250);
  },
};
