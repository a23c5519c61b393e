export { Agent } from "./agent.js";
export { AgentContext, type ContextNode, type ContextSnapshot } from "./context.js";
export { AgentError, type ErrorCode } from "./errors.js";
export { assistantMessage, systemMessage, toolMessage, userMessage } from "./messages.js";
export { ModelRegistry } from "./models.js";
export { ToolRegistry, tool } from "./tool.js";
export { type ToolContent, toolContent } from "./tool-content.js";
export type { Compat, ReasoningEffort, ReasoningLevel } from "./types/compat.js";
export type { RunEnding } from "./types/ending.js";
export type { AgentEvent, Run, RunResult, WarningCode, WatchableRun } from "./types/events.js";
export type { AgentHooks, Hooks, RunChange, StepChange } from "./types/hooks.js";
export type {
  AssistantMessage,
  FinishReason,
  Message,
  Part,
  ProviderCall,
  ResponseInfo,
  Source,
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
  ProviderTool,
  StreamChunk,
  ToolChoice,
} from "./types/models.js";
export type { AgentOptions, Answers, RunOptions, Settings } from "./types/options.js";
export type { Pending } from "./types/pending.js";
export type { JsonSchema, Schema } from "./types/schemas.js";
export type { Store } from "./types/store.js";
export type { Tool, ToolCallContext, ToolContext, ToolDefinition } from "./types/tools.js";
export type { Transport } from "./types/transport.js";
export type { TypedAgent, TypedAgentClass } from "./types/typed-agent.js";
export type { ToolResult, TypedTool, TypedToolFunction, TypedToolRegistry } from "./types/typed-tool.js";
export { withTypes } from "./with-types.js";
