export const EXAMPLES = {
  async "interface Store"(example) {
    await example.checkTypes({
      after: 'declare const shown: Store;\nexpectType(shown).toBe<import("agentfold").Store>();',
    });
  },
};
