import { test } from "node:test";
import { memoryStore } from "agentfold/stores";
import { fileStore } from "agentfold/stores/file";
import { temporaryDirectory } from "../support/directory.mjs";
import { BUILT_IN_CHECKS } from "../support/store-checks.mjs";

for (const [behaviour, check] of Object.entries(BUILT_IN_CHECKS)) {
  test(`memoryStore ${behaviour}`, async () => {
    const store = memoryStore();
    await check(() => store);
  });

  test(`fileStore ${behaviour}`, async (t) => {
    const directory = await temporaryDirectory(t);
    await check(() => fileStore(`${directory}/not/yet/made`));
  });
}
