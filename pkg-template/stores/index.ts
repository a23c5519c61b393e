export type { Store } from "../types/store.js";
export { durableObjectStore, type SqliteStorage } from "./durable-object.js";
export { indexedDBStore } from "./indexed-db.js";
export { memoryStore } from "./memory.js";
