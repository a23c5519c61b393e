export { createChat } from "./create-chat.js";
export type {
  AgentChat,
  ChatActions,
  ChatBranch,
  ChatMessage,
  ChatOptions,
  ChatProviderCall,
  ChatState,
  ChatToolCall,
} from "./types.js";
