export { readChatError } from "./chat-error.js";
export type { ChatHistory, ChatHistoryMessage } from "./chat-history.js";
export { type AgentTransport, chatTransport, type StoredAgentTransport } from "./chat-transport.js";
export { fromLanguageModel } from "./language-model.js";
export { fromModelMessages } from "./messages/from-messages.js";
export { toModelMessages } from "./messages/to-messages.js";
export type { AiSdkMessage } from "./messages/types.js";
export { type ChatSync, type SyncOptions, syncChat } from "./sync-chat.js";
export { fromTools } from "./tools.js";
