// Makes the agent that the settings describe. `as-code.ts` writes the same as a program.

import type { Tracer } from "@opentelemetry/api";
import { Agent, type AgentContext, AgentError, ModelRegistry, type Tool, tool } from "agentfold";
import { codeTool } from "agentfold/code";
import { memoryTools, recall } from "agentfold/memory";
import { traced } from "agentfold/otel";
import { scriptedFetch } from "../scripted/server";
import { hideSecrets } from "../state/base-url";
import { faultInSettings } from "../state/fields";
import { configWithSecrets } from "../state/keys";
import { parseLabels } from "../state/labels";
import { openMemory } from "../state/memory/open";
import {
  automaticFold,
  missingScopes,
  modelsInUse,
  type Settings,
  stepChain,
  type ToolSetting,
} from "../state/settings";
import { SUB_AGENT } from "./sample-tools";
import { executorOf } from "./sandbox/run-tool";

export interface Recorder {
  tracer: Tracer;
  onRequest(url: string, init: RequestInit): void;
  onPassedOver(modelId: string, missing: string[]): void;
}

/** What the agent and its sub-agent share. */
export function routingOptions({
  chains: { model, ...roles },
  timeouts: { toolMs: _, ...timeouts },
}: Settings) {
  const chosenRoles = Object.entries(roles).filter(([, ids]) => ids.length > 0);
  return { model, roles: Object.fromEntries(chosenRoles), timeouts };
}

export function runOptions(settings: Settings) {
  const { system, maxSteps, fold } = settings;
  const automatic = automaticFold(settings);
  const { atTokens = automatic.atTokens, keepSteps = automatic.keepSteps } = fold;
  return { system, maxSteps, fold: atTokens > 0 ? { atTokens, keepSteps } : undefined, keepPartial: true };
}

export function toolOptions({ name, description, parameters, needsApproval, scope }: ToolSetting) {
  const labels = parseLabels(scope);
  return { name, description, parameters, needsApproval, scope: labels.length > 0 ? labels : undefined };
}

/** The user's own tools that are on. */
export function buildTools({ tools, timeouts }: Settings): Tool[] {
  const switchedOn = tools.filter(({ isOn }) => isOn);
  return switchedOn.map((setting) =>
    tool({ ...toolOptions(setting), execute: executorOf(setting, timeouts.toolMs) }),
  );
}

export function buildAgent(settings: Settings, recorder: Recorder): Agent {
  const fault = faultInSettings(settings);
  if (fault) throw new AgentError("invalid_config", fault);
  const routing = { models: buildRegistry(settings, recorder), ...routingOptions(settings) };
  const tools = buildTools(settings);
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

/** Holds `models`, which by default are those that a chain has. */
export function buildRegistry(
  settings: Settings,
  recorder?: Pick<Recorder, "onRequest">,
  models = modelsInUse(settings),
): ModelRegistry {
  const registry = new ModelRegistry();
  for (const model of models) {
    const send: typeof fetch = (url, init = {}) => {
      recorder?.onRequest(hideSecrets(String(url)).url, init);
      return model.isScripted ? scriptedFetch(init) : fetch(url, init);
    };
    registry.register({ ...configWithSecrets(model), fetch: send });
  }
  return registry;
}
