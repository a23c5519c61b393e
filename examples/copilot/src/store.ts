import { indexedDBStore } from "agentfold/stores";

/** Holds the conversations and both memories. */
export const store = indexedDBStore("copilot");
