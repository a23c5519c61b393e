export { Memory } from "./memory.js";
export { type RecallOptions, recall } from "./recall.js";
export { type MemoryToolOptions, memoryTools } from "./tools.js";
export type {
  MemoryDocument,
  MemoryHit,
  MemoryOptions,
  NewDocument,
  SearchOptions,
} from "./types.js";
