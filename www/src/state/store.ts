import { indexedDBStore } from "agentfold/stores";

/** Holds the conversations and the memory. */
export const store = indexedDBStore("agentfold-playground");
