/** The names that `memoryTools` gives its tools. */
export const MEMORY_TOOLS = {
  search: "memory_search",
  remember: "memory_remember",
  forget: "memory_forget",
} as const;
