export type {
  ChatActions,
  ChatBranch,
  ChatMessage,
  ChatOptions,
  ChatState,
  ChatToolCall,
} from "../page/types.js";
export { useAgent } from "./use-agent.js";
