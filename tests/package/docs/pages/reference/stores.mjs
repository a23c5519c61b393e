import assert from "node:assert/strict";
import { CONFORMANCE } from "../../../support/store-conformance.mjs";

export const EXAMPLES = {
  async "conversations(store)"(example) {
    const { printed, chats } = await example.inNode({ read: ["chats"] });
    assert.equal(printed, "trip Oslo\n");
    assert.deepEqual(await chats.list(), { conversations: [] });
  },

  async "store: Store"(example) {
    const { store, logs } = await example.inNode({ read: ["logs"] });
    const checks = Object.entries(CONFORMANCE).filter(([behaviour]) => !behaviour.includes("lock"));
    for (const [, check] of checks) {
      logs.clear();
      await check(() => store);
    }
  },
};
