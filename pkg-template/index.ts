export { Agent } from "./agent.js";
export { AgentContext, type ContextNode, type ContextSnapshot } from "./context.js";
export { AgentError, type ErrorCode } from "./errors.js";
export { assistantMessage, systemMessage, toolMessage, userMessage } from "./messages.js";
export { ModelRegistry } from "./models.js";
export { ToolRegistry, tool } from "./tool.js";
export { type ToolContent, toolContent } from "./tool-content.js";
export type { Compat, ReasoningEffort, ReasoningLevel } from "./types/compat.js";
export type { AgentEvent, Run, RunResult, WarningCode } from "./types/events.js";
export type {
  AssistantMessage,
  FinishReason,
  Message,
  Part,
  SystemMessage,
  ToolCall,
  ToolMessage,
  Usage,
  UserMessage,
} from "./types/messages.js";
export type {
  ChatRequest,
  ChatResponse,
  ModelAdapter,
  ModelChoice,
  ModelConfig,
  ModelInfo,
  ModelRef,
  ModelTraits,
  Protocol,
  StreamChunk,
  ToolChoice,
} from "./types/models.js";
export type { AgentOptions, Answers, Hooks, RunOptions, Settings, StepChange } from "./types/options.js";
export type { Pending } from "./types/pending.js";
export type { JsonSchema, Schema } from "./types/schemas.js";
export type { Store } from "./types/store.js";
export type { Tool, ToolContext, ToolDefinition } from "./types/tools.js";
