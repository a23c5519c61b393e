import type {
  AssistantMessage,
  Part,
  SystemMessage,
  ToolCall,
  ToolMessage,
  UserMessage,
} from "./types/messages.js";

/** Instructions to keep in a context. */
export function systemMessage(content: string | Part[]): SystemMessage {
  return { role: "system", content };
}

/** What the user says: text, or parts with images and files. */
export function userMessage(content: string | Part[]): UserMessage {
  return { role: "user", content };
}

/** A model's turn, for a history that you write yourself. */
export function assistantMessage(content: string, toolCalls?: ToolCall[]): AssistantMessage {
  return toolCalls ? { role: "assistant", content, toolCalls } : { role: "assistant", content };
}

/** The result of the call `toolCallId`, which must be waiting for one. */
export function toolMessage(toolCallId: string, content: string | Part[]): ToolMessage {
  return { role: "tool", toolCallId, content };
}
