import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import type { Client as ClientV2 } from "@modelcontextprotocol/client";
import type { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { Agent, ModelRegistry, type Tool } from "agentfold";
import { fromLanguageModel } from "agentfold/ai-sdk";
import { type McpTool, mcpTools } from "agentfold/mcp";
import { anthropic as anthropicV2 } from "anthropic-v2";
import { anthropic as anthropicV3 } from "anthropic-v3";
import { expectType } from "./expect-type.js";

declare const clientV1: ClientV1;
declare const clientV2: ClientV2;

expectType(await mcpTools(clientV1)).toBe<Tool<Record<string, unknown>>[]>();
const tools = await mcpTools(clientV2, {
  prefix: "files_",
  needsApproval: (tool) => tool.annotations?.destructiveHint,
  scope(tool) {
    expectType(tool).toBe<McpTool>();
    return tool.name.startsWith("hr.") ? "staff" : undefined;
  },
});
await mcpTools(clientV2, { needsApproval: () => (args) => args.path === "/", scope: "staff" });

// @ts-expect-error: a URL is no client
await mcpTools("https://example.com/mcp");
// @ts-expect-error: whether a tool needs approval is decided at once
await mcpTools(clientV2, { needsApproval: async () => true });

const model = fromLanguageModel(openai("gpt-5"), {
  topP: 0.9,
  providerOptions: { openai: { store: false } },
});
new Agent({ model: [model, fromLanguageModel(anthropicV2("claude-sonnet-4-5"))], tools });
new ModelRegistry().registerAdapter("claude", fromLanguageModel(anthropicV3("claude-sonnet-4-5")));
fromLanguageModel(anthropic("claude-sonnet-4-5"), { reasoning: "xhigh" });

// @ts-expect-error: the options are those of the model's own version
fromLanguageModel(anthropicV2("claude-sonnet-4-5"), { reasoning: "xhigh" });
// @ts-expect-error: the prompt comes from the agent
fromLanguageModel(openai("gpt-5"), { prompt: [] });
// @ts-expect-error: an embedding model is no language model
fromLanguageModel(openai.embedding("text-embedding-3-small"));
// @ts-expect-error: a name is no model
fromLanguageModel("openai/gpt-5");
