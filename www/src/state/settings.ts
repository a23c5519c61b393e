// What the agent is made from. Keys are apart from it, so nothing that is saved or copied from here has one.

import { computed } from "@preact/signals";
import type { ModelConfig } from "agentfold";
import { SAMPLE_TOOLS } from "../agent/sample-tools";
import { persisted } from "./persisted";

export interface ModelSetting extends Pick<ModelConfig, "protocol" | "model" | "price"> {
  id: string;
  baseURL: string;
  allowScopes: string[];
  isScripted?: boolean;
}

export interface ToolSetting {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  /** A function expression. */
  code: string;
  isOn: boolean;
  needsApproval?: boolean;
  scope?: string;
}

export interface MemorySetting {
  recalls: boolean;
  /** The names of the memory's tools that are on. */
  tools: string[];
  readScopes: string[];
  /** `serverId` is the id of the model whose server, key and clearance it shares. Empty for none. */
  embedding: { serverId: string; model: string };
}

export type ChainName = "model" | "text" | "tools" | "summary";

export interface Settings {
  models: ModelSetting[];
  /** Model ids. A role with none uses `model`. */
  chains: Record<ChainName, string[]>;
  system: string;
  maxSteps: number;
  /** An `atTokens` of 0 folds nothing. */
  fold: { atTokens: number; keepSteps: number };
  tools: ToolSetting[];
  hasSubAgent: boolean;
  /** Whether the model reaches the tools through scripts, and not directly. */
  isCodeMode: boolean;
  memory: MemorySetting;
}

const scripted = {
  protocol: "openai-compat",
  baseURL: "https://scripted.invalid/v1",
  isScripted: true,
} as const;

export const DEFAULTS: Settings = {
  models: [
    {
      ...scripted,
      id: "scripted-cloud",
      model: "scripted-cloud",
      allowScopes: [],
      price: { input: 3, output: 15 },
    },
    {
      ...scripted,
      id: "scripted-private",
      model: "scripted-private",
      allowScopes: ["pii"],
      price: { input: 1, output: 2 },
    },
  ],
  chains: { model: ["scripted-cloud", "scripted-private"], text: [], tools: [], summary: [] },
  system: "You are a helpful assistant. Use your tools where they help.",
  maxSteps: 10,
  // Far below a real model's window, so that the tour folds.
  fold: { atTokens: 900, keepSteps: 1 },
  tools: SAMPLE_TOOLS,
  hasSubAgent: true,
  isCodeMode: false,
  // While the memory is empty, `recall` adds nothing to a request. A tool would.
  memory: { recalls: true, tools: [], readScopes: [], embedding: { serverId: "", model: "" } },
};

/** The fields that stored settings must have, and an item of each list. */
const EXAMPLE: Settings = {
  ...DEFAULTS,
  models: [{ id: "", protocol: "openai-compat", model: "", baseURL: "", allowScopes: [""] }],
  chains: { model: [""], text: [""], tools: [""], summary: [""] },
  tools: [{ name: "", description: "", parameters: {}, code: "", isOn: true }],
  memory: { ...DEFAULTS.memory, tools: [""], readScopes: [""] },
};

export const settings = persisted("settings", DEFAULTS, { example: EXAMPLE });

export function change(changes: Partial<Settings>): void {
  settings.value = { ...settings.value, ...changes };
}

export function changeChain(name: ChainName, ids: string[]): void {
  change({ chains: { ...settings.value.chains, [name]: ids } });
}

export function changeModel(id: string, changes: Partial<ModelSetting>): void {
  change({
    models: settings.value.models.map((model) => (model.id === id ? { ...model, ...changes } : model)),
  });
}

export function changeMemory(changes: Partial<MemorySetting>): void {
  change({ memory: { ...settings.value.memory, ...changes } });
}

export function removeModel(id: string): void {
  const { models, chains, memory } = settings.value;
  // Or the next server to get this id would be sent the memory's text, without having been chosen.
  if (memory.embedding.serverId === id) changeMemory({ embedding: DEFAULTS.memory.embedding });
  for (const [name, ids] of Object.entries(chains)) {
    changeChain(
      name as ChainName,
      ids.filter((other) => other !== id),
    );
  }
  change({ models: models.filter((model) => model.id !== id) });
}

export function modelsOf(ids: string[], { models }: Settings): ModelSetting[] {
  return ids.flatMap((id) => models.filter((model) => model.id === id));
}

export function canEmbed({ isScripted, protocol }: ModelSetting): boolean {
  return !isScripted && protocol !== "anthropic";
}

export function embeddingModelOf({ models, memory }: Settings): ModelSetting | undefined {
  const { serverId, model } = memory.embedding;
  const server = models.find(({ id }) => id === serverId);
  if (!server || !canEmbed(server) || !model) return undefined;
  const { id, protocol, baseURL, allowScopes } = server;
  return { id, protocol, baseURL, allowScopes, model };
}

export function usesMemory({ memory }: Settings): boolean {
  return memory.recalls || memory.tools.length > 0;
}

/** The models that a step is offered to, in order. */
export const stepChain = computed(() => {
  const { chains, tools, hasSubAgent, isCodeMode, memory } = settings.value;
  const hasTools = isCodeMode || hasSubAgent || memory.tools.length > 0 || tools.some((tool) => tool.isOn);
  const role = hasTools ? chains.tools : chains.text;
  return modelsOf(role.length > 0 ? role : chains.model, settings.value);
});

export function missingScopes(model: ModelSetting, scopes: string[]): string[] {
  return scopes.filter((scope) => !model.allowScopes.includes(scope));
}
