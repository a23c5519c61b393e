import type {
  AssistantMessage,
  Part,
  SystemMessage,
  ToolCall,
  ToolMessage,
  UserMessage,
} from "./types/messages.js";

export function systemMessage(content: string | Part[]): SystemMessage {
  return { role: "system", content };
}

export function userMessage(content: string | Part[]): UserMessage {
  return { role: "user", content };
}

export function assistantMessage(content: string, toolCalls?: ToolCall[]): AssistantMessage {
  return toolCalls ? { role: "assistant", content, toolCalls } : { role: "assistant", content };
}

export function toolMessage(toolCallId: string, content: string | Part[]): ToolMessage {
  return { role: "tool", toolCallId, content };
}
