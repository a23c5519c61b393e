// Makes the agent that the settings describe. `as-code.ts` writes the same as a program.

import type { Tracer } from "@opentelemetry/api";
import { Agent, type AgentContext, ModelRegistry, type Tool, tool } from "agentfold";
import { codeTool } from "agentfold/code";
import { memoryTools, recall } from "agentfold/memory";
import { traced } from "agentfold/otel";
import { scriptedFetch } from "../scripted/server";
import { keyOf } from "../state/keys";
import { openMemory } from "../state/memory/open";
import { missingScopes, type Settings, stepChain, type ToolSetting } from "../state/settings";
import { runCode } from "./run-code";
import { SUB_AGENT } from "./sample-tools";
import { whenWorkerIsFree } from "./worker-queue";

export interface Recorder {
  tracer: Tracer;
  onRequest(url: string, init: RequestInit): void;
  onPassedOver(modelId: string, missing: string[]): void;
}

export function routingOptions({ chains: { model, ...roles } }: Settings) {
  return { model, roles: Object.fromEntries(Object.entries(roles).filter(([, ids]) => ids.length > 0)) };
}

export function runOptions({ system, maxSteps, fold }: Settings) {
  return { system, maxSteps, fold: fold.atTokens > 0 ? fold : undefined, keepPartial: true };
}

export function buildTool({ code, isOn: _, ...definition }: ToolSetting): Tool {
  return tool({
    ...definition,
    execute: (args, { signal }) => whenWorkerIsFree(() => runCode(code, args, signal)),
  });
}

export function buildAgent(settings: Settings, recorder: Recorder): Agent {
  const routing = { models: buildRegistry(settings, recorder), ...routingOptions(settings) };
  const tools = settings.tools.filter(({ isOn }) => isOn).map(buildTool);
  if (settings.hasSubAgent) {
    const { name, description, system } = SUB_AGENT;
    const own = tools.filter((tool) => SUB_AGENT.tools.includes(tool.name));
    tools.push(new Agent({ ...routing, system, tools: own }).asTool({ name, description }));
  }
  const { recalls, readScopes, tools: memoryToolNames } = settings.memory;
  const allMemoryTools = memoryTools(openMemory, { write: true, readScopes });
  tools.push(...allMemoryTools.filter(({ name }) => memoryToolNames.includes(name)));
  const chain = stepChain.value;

  function beforeStep({ scopes, context }: { scopes: string[]; context: AgentContext }): void {
    // A resumed step is asked about again, and sends nothing.
    if (context.pending.length > 0) return;
    for (const model of chain) {
      const missing = missingScopes(model, scopes);
      if (missing.length > 0) recorder.onPassedOver(model.id, missing);
    }
  }

  const offered = settings.isCodeMode ? [codeTool({ tools })] : tools;
  const options = { name: "assistant", ...routing, ...runOptions(settings), tools: offered };
  // `recall` comes first, so that the timeline knows of the labels on what it found.
  const hooks = recalls ? [recall(openMemory, { readScopes }), { beforeStep }] : [{ beforeStep }];
  const agent = new Agent({ ...options, partials: true, hooks });
  return traced(agent, { tracer: recorder.tracer, recordContent: true });
}

function buildRegistry({ models, chains }: Settings, recorder: Recorder): ModelRegistry {
  const registry = new ModelRegistry();
  // A model that is half filled in, and in no chain, stops nothing.
  const used = models.filter(({ id }) => Object.values(chains).flat().includes(id));
  for (const { isScripted, ...config } of used) {
    const send: typeof fetch = (url, init = {}) => {
      recorder.onRequest(String(url), init);
      return isScripted ? scriptedFetch(init) : fetch(url, init);
    };
    registry.register({ ...config, apiKey: keyOf(config.id).trim() || undefined, fetch: send });
  }
  return registry;
}
