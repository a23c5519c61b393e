export type { Store } from "../types/store.js";
export { type Conversations, conversations } from "./conversations.js";
export { durableObjectStore, type SqliteStorage } from "./durable-object.js";
export { indexedDBStore } from "./indexed-db.js";
export { memoryStore } from "./memory.js";
export type { ConversationPage, ListOptions } from "./pages.js";
