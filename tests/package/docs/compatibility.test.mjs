// What releases have promised to keep: see docs/reference/compatibility.md.
// A name may join these lists, and none may leave.

import assert from "node:assert/strict";
import { test } from "node:test";
import { INSTALLED, installedEntries } from "./support/installed.mjs";
import { readPage } from "./support/manual.mjs";

const words = (text) => text.trim().split(/\s+/);

const MAIN_VALUES = words(`
  Agent AgentContext AgentError ModelRegistry ToolRegistry
  assistantMessage systemMessage tool toolContent toolMessage userMessage withTypes
`);

const MAIN_TYPES = words(`
  AgentEvent AgentOptions Answers AssistantMessage ChatRequest ChatResponse ContextNode ContextSnapshot ErrorCode
  FinishReason Hooks JsonSchema Message ModelAdapter ModelChoice ModelConfig ModelInfo ModelRef ModelTraits Part
  Pending Protocol ReasoningEffort Run RunOptions RunResult Schema StepChange Store StreamChunk SystemMessage
  Tool ToolCall ToolChoice ToolContent ToolContext ToolDefinition ToolMessage Usage UserMessage
  Compat ReasoningLevel WarningCode Settings Transport ProviderCall ProviderTool ResponseInfo
  AgentHooks RunChange RunEnding Source ToolCallContext WatchableRun
  ToolResult TypedAgent TypedAgentClass TypedTool TypedToolFunction TypedToolRegistry
`);

const CHAT_TYPES = words(
  "ChatActions ChatBranch ChatMessage ChatOptions ChatProviderCall ChatState ChatToolCall",
);

const MODULES = {
  agentfold: { values: MAIN_VALUES, types: MAIN_TYPES },
  "agentfold/slim": { values: [...MAIN_VALUES, "init"], types: [...MAIN_TYPES, "WasmSource"] },
  "agentfold/stores": {
    values: ["conversations", "durableObjectStore", "indexedDBStore", "memoryStore"],
    types: ["ConversationPage", "Conversations", "ListOptions", "SqliteStorage", "Store"],
  },
  "agentfold/stores/file": { values: ["fileStore"], types: ["Store"] },
  "agentfold/stores/postgres": {
    values: ["postgresStore"],
    types: ["PostgresClient", "PostgresStoreOptions", "Store"],
  },
  "agentfold/testing": {
    values: ["recordFetch", "replayFetch", "testModel"],
    types: ["Recording", "RecordingFetch", "TestModel", "TestReply"],
  },
  "agentfold/workflow": {
    values: ["branch", "fromDefinition", "loop", "map", "parallel", "sequence", "workflowSchema"],
    types: [
      "Condition",
      "DefinitionParts",
      "ItemResult",
      "MapOptions",
      "Step",
      "StepContext",
      "StepDefinition",
      "StepOrTool",
      "TypedWorkflow",
      "Workflow",
      "WorkflowDefinition",
      "WorkflowOptions",
    ],
  },
  "agentfold/http": {
    values: ["createHandler"],
    types: [
      "Authorize",
      "Caller",
      "ChatProtocolName",
      "Expose",
      "FromEnv",
      "Handler",
      "HandlerOptions",
      "ChatHandler",
      "OwnerOptions",
      "Seed",
      "SendOptions",
    ],
  },
  "agentfold/cloudflare": {
    values: ["conversation", "conversationObject", "routeToConversations", "workersAI"],
    types: [
      "WorkersAIOptions",
      "ConversationClass",
      "ConversationObjectOptions",
      "Handler",
      "RouteOptions",
      "ConversationStub",
      "ScheduleOptions",
    ],
  },
  "agentfold/page": { values: ["createChat"], types: [...CHAT_TYPES, "AgentChat"] },
  "agentfold/react": { values: ["useAgent"], types: CHAT_TYPES },
  "agentfold/mcp": { values: ["mcpTools"], types: ["McpClient", "McpTool", "McpToolsOptions"] },
  "agentfold/ai-sdk": {
    values: [
      "chatTransport",
      "fromEmbeddingModel",
      "fromLanguageModel",
      "fromModelMessages",
      "fromTools",
      "toModelMessages",
      "syncChat",
      "readChatError",
    ],
    types: [
      "AgentTransport",
      "AiSdkMessage",
      "ChatHistory",
      "ChatHistoryMessage",
      "StoredAgentTransport",
      "ChatSync",
      "SyncOptions",
    ],
  },
  "agentfold/openai": { values: ["fromOpenAIMessages", "toOpenAIMessages"], types: ["OpenAIMessage"] },
  "agentfold/code": { values: ["codeTool"], types: ["CodeLimits", "CodeToolOptions"] },
  "agentfold/memory": {
    values: ["Memory", "memoryTools", "recall"],
    types: words(
      "MemoryDocument MemoryHit MemoryOptions MemoryToolOptions NewDocument RecallOptions SearchOptions",
    ),
  },
  "agentfold/memory/postgres": { values: ["pgvectorMemory"], types: ["PostgresClient"] },
  "agentfold/otel": { values: ["traced"], types: ["TraceOptions"] },
  "agentfold/transports": { values: ["polling", "webSocket"], types: ["PollingOptions", "WebSocketOptions"] },
};

const FILES = ["agentfold/agentfold.wasm", "agentfold/package.json"];

const ERROR_CODES = words(`
  invalid_config invalid_input unknown_model auth quota rate_limited context_overflow bad_request provider network
  timeout invalid_response invalid_output scope_violation hook_failed context_busy store limit_exceeded internal
  tool_failed
`);

const EVENT_TYPES = words(`
  step_start text_delta reasoning_delta tool_args_delta retry message tool_call approval_request tool_result
  child fold step_end done error warning source tool_progress provider_tool file
`);

/** The face takes these in, and passes neither to a run's reader. */
const INTERNAL_EVENT_TYPES = ["trace", "vectors"];

const entries = installedEntries();

function assertSameNames(actual, expected) {
  assert.deepEqual(actual.toSorted(), expected.toSorted());
}

function declared(specifier) {
  return entries.find((entry) => entry.specifier === specifier).items;
}

function declarationOf(name) {
  return declared("agentfold").find((item) => item.name === name).code;
}

function captures(text, pattern) {
  return Array.from(text.matchAll(pattern), ([, captured]) => captured);
}

test("the package has its entries", () => {
  const specifiers = entries.map(({ specifier }) => specifier);
  assertSameNames(specifiers, [...Object.keys(MODULES), ...FILES]);
});

for (const [specifier, { values, types }] of Object.entries(MODULES)) {
  test(`${specifier} has its exports`, async () => {
    assertSameNames(Object.keys(await import(specifier)), values);
    const names = declared(specifier).map(({ name }) => name);
    assertSameNames(names, [...values, ...types]);
  });
}

test("the inline entry, which an import map names by its path, has the main entry's exports", async () => {
  assertSameNames(Object.keys(await import(new URL("pkg/entries/inline.js", INSTALLED))), MAIN_VALUES);
});

test("the types, the core and the manual have the error codes", () => {
  assertSameNames(captures(declarationOf("ErrorCode"), /"(\w+)"/g), ERROR_CODES);
  assertSameNames(captures(readPage("src/error.rs"), /#\[error\("(\w+)"\)\]/g), ERROR_CODES);
  const [, codesSection] = readPage("docs/reference/errors.md").split(/^## /m);
  assertSameNames(captures(codesSection, /^\| `(\w+)`/gm), ERROR_CODES);
});

test("the types and the core have the event types", () => {
  assertSameNames(captures(declarationOf("AgentEvent"), /type: "(\w+)"/g), EVENT_TYPES);
  const writers = readPage("src/js/events.rs") + readPage("src/js/job.rs");
  const written = new Set(captures(writers, /field\("type", "(\w+)"\)/g));
  assertSameNames([...written], [...EVENT_TYPES, ...INTERNAL_EVENT_TYPES]);
});
