import { CONFORMANCE } from "../../../support/store-conformance.mjs";

export const EXAMPLES = {
  async "store: Store"(example) {
    const { store, logs } = await example.inNode({ read: ["logs"] });
    const checks = Object.entries(CONFORMANCE).filter(([behaviour]) => !behaviour.includes("lock"));
    for (const [, check] of checks) {
      logs.clear();
      await check(() => store);
    }
  },
};
