export type {
  ChatActions,
  ChatBranch,
  ChatMessage,
  ChatOptions,
  ChatProviderCall,
  ChatState,
  ChatToolCall,
} from "../page/types.js";
export { useAgent } from "./use-agent.js";
