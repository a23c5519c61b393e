import type {
  AssistantMessage,
  Part,
  SystemMessage,
  ToolCall,
  ToolMessage,
  UserMessage,
} from "./types/messages.js";

/** Creates a system message, for instructions that should be saved in the context. */
export function systemMessage(content: string | Part[]): SystemMessage {
  return { role: "system", content };
}

/** Creates a user message from text, or from parts with images and files. */
export function userMessage(content: string | Part[]): UserMessage {
  return { role: "user", content };
}

/** Creates a model's reply, for a history that you write yourself. */
export function assistantMessage(content: string, toolCalls?: ToolCall[]): AssistantMessage {
  return toolCalls ? { role: "assistant", content, toolCalls } : { role: "assistant", content };
}

/** Creates the result of a tool call. The call `toolCallId` must still be waiting for its result. */
export function toolMessage(toolCallId: string, content: string | Part[]): ToolMessage {
  return { role: "tool", toolCallId, content };
}
