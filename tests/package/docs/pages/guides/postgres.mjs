import assert from "node:assert/strict";
import { talkTo } from "../../../support/endpoint.mjs";
import { startPostgres } from "../../../support/postgres.mjs";
import { claudeSays } from "../../support/given.mjs";

export const EXAMPLES = {
  async "new Pool("(example, t) {
    process.env.DATABASE_URL = await startPostgres(t);
    t.after(() => delete process.env.DATABASE_URL);
    const { handler, pool } = await example.inNode({ replies: [claudeSays("Hello.")], read: ["pool"] });
    const chat = talkTo("ai-sdk", "http://localhost/chat", (url, init) => handler(new Request(url, init)));

    await chat.client().say("Hi");
    assert.deepEqual((await chat.reload()).lines(), ["user: Hi", "assistant: Hello."]);
    assert.deepEqual((await pool.query("SELECT title FROM agentfold_logs")).rows, [{ title: '"Hi"' }]);
    await pool.end();
  },

  async "new PGlite()"(example) {
    assert.equal((await example.inNode()).printed, "Plan a weekend in Oslo\n");
  },
};
