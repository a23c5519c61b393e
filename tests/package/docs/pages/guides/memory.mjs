import assert from "node:assert/strict";
import { NEEDS_PGVECTOR, startPgvector } from "../../../support/postgres.mjs";
import { claudeCalls, claudeSays, textsSent } from "../../support/given.mjs";

function embeddings({ body }) {
  const vectorOf = (text) => (/refund|money/.test(text) ? [1, 0] : [0, 1]);
  return Response.json({ data: body.input.map((text) => ({ embedding: vectorOf(text) })) });
}

export const EXAMPLES = {
  async "How long do refunds take"(example) {
    const { printed, requests } = await example.inNode({ replies: [claudeSays("Five days.")] });

    assert.equal(printed, "From /help/refunds\nFive days.");
    assert.match(textsSent(requests[0]).at(-1), /We pay a refund within five days/);
  },

  async "my money back"(example) {
    const { printed } = await example.inNode({ replies: embeddings });
    assert.equal(printed, "refunds We pay a refund within five days.\n");
  },

  async "What should I cook"(example) {
    const note = "Ann is a vegetarian.";
    const replies = [
      claudeCalls("memory_remember", { text: note }),
      claudeSays("Noted."),
      claudeSays("Dal."),
    ];
    const { printed, requests, notes } = await example.inNode({ replies, read: ["notes"] });

    assert.equal(printed, `Dal.\n[ '${note}' ]\n`);
    assert.ok(textsSent(requests[2]).at(-1).includes(note));
    assert.deepEqual(await notes.list(), { documents: [] });
  },

  async "Salaries rise"(example) {
    assert.equal((await example.inNode()).printed, "0\n1\n");
  },

  async "pgvectorMemory(pool"(example, t) {
    if (NEEDS_PGVECTOR.skip) return NEEDS_PGVECTOR;
    process.env.DATABASE_URL = await startPgvector(t);
    t.after(() => delete process.env.DATABASE_URL);
    assert.equal((await example.inNode()).printed, "refunds\n");
  },
};
