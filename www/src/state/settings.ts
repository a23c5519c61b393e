// What the agent is made from. Keys are apart from it, so nothing that is saved or copied from here has one.

import { computed } from "@preact/signals";
import type { ModelConfig } from "agentfold";
import { SAMPLE_TOOLS } from "../agent/sample-tools";
import { persisted } from "./persisted";
import { parseProviderTools } from "./provider-tools";
import { upgrade, VERSION } from "./upgrade";

export interface ModelSetting extends Pick<ModelConfig, "protocol" | "model" | "price"> {
  /** It outlasts a renaming, and no later model gets it. */
  uid: string;
  /** The name that the user chose, which the chains and the events have too. */
  id: string;
  /** With placeholders for its credentials. */
  baseURL: string;
  allowScopes: string[];
  /** Their JSON, as it was typed. */
  providerTools?: string;
  isScripted?: boolean;
  hasSmallWindow?: boolean;
}

export interface ToolSetting {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  /** A function expression. */
  code: string;
  isOn: boolean;
  needsApproval?: boolean;
  /** Its labels, as they were typed. */
  scope?: string;
}

interface MemorySetting {
  recalls: boolean;
  /** The names of the memory's tools that are on. */
  tools: string[];
  readScopes: string[];
  /** `serverId` is the id of the model whose server, key and clearance it shares. Empty for none. */
  embedding: { serverId: string; model: string };
}

export interface Timeouts {
  firstByteMs: number;
  idleMs: number;
  /** For the user's own tools. A sub-agent or a script makes many calls, and needs longer. */
  toolMs: number;
  runMs?: number;
}

interface Fold {
  /** 0 folds nothing. */
  atTokens: number;
  keepSteps: number;
}

export type ChainName = "model" | "text" | "tools" | "summary";

export interface Settings {
  version: number;
  models: ModelSetting[];
  /** Model ids. A role with none uses `model`. */
  chains: Record<ChainName, string[]>;
  system: string;
  maxSteps: number;
  /** What is not chosen here follows the models. */
  fold: Partial<Fold>;
  timeouts: Timeouts;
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
  version: VERSION,
  models: [
    {
      ...scripted,
      uid: "scripted-cloud",
      id: "scripted-cloud",
      model: "scripted-cloud",
      allowScopes: [],
      price: { input: 3, output: 15 },
    },
    {
      ...scripted,
      uid: "scripted-private",
      id: "scripted-private",
      model: "scripted-private",
      allowScopes: ["pii"],
      price: { input: 1, output: 2 },
    },
  ],
  chains: { model: ["scripted-cloud", "scripted-private"], text: [], tools: [], summary: [] },
  system: "You are a helpful assistant. Use your tools where they help.",
  maxSteps: 10,
  fold: {},
  timeouts: { firstByteMs: 300_000, idleMs: 300_000, toolMs: 10_000 },
  tools: SAMPLE_TOOLS,
  hasSubAgent: true,
  isCodeMode: false,
  // While the memory is empty, `recall` adds nothing to a request. A tool would.
  memory: { recalls: true, tools: [], readScopes: [], embedding: { serverId: "", model: "" } },
};

/** The fields that stored settings must have, and an item of each list. */
const EXAMPLE = {
  ...DEFAULTS,
  models: [{ id: "", protocol: "openai-compat", model: "", baseURL: "", allowScopes: [""] }],
  chains: { model: [""], text: [""], tools: [""], summary: [""] },
  fold: { atTokens: 0, keepSteps: 0 },
  timeouts: { ...DEFAULTS.timeouts, runMs: 0 },
  tools: [{ name: "", description: "", parameters: {}, code: "", isOn: true }],
  memory: { ...DEFAULTS.memory, tools: [""], readScopes: [""] },
};

export const settings = persisted("settings", DEFAULTS, { example: EXAMPLE, upgrade });

export function change(changes: Partial<Settings>): void {
  settings.value = { ...settings.value, ...changes };
}

export function changeChain(name: ChainName, ids: string[]): void {
  change({ chains: { ...settings.value.chains, [name]: ids } });
}

export function changeMemory(changes: Partial<MemorySetting>): void {
  change({ memory: { ...settings.value.memory, ...changes } });
}

export function modelsOf(ids: string[], { models }: Settings): ModelSetting[] {
  return ids.flatMap((id) => models.filter((model) => model.id === id));
}

/** A model that is half filled in, and in no chain, stops nothing. */
export function modelsInUse(settings: Settings): ModelSetting[] {
  return modelsOf([...new Set(Object.values(settings.chains).flat())], settings);
}

/** The fields that the library knows. */
export function configOf({ id, protocol, model, baseURL, allowScopes, price, providerTools }: ModelSetting) {
  return {
    id,
    protocol,
    model,
    baseURL,
    allowScopes,
    price,
    providerTools: parseProviderTools(providerTools),
  };
}

export function automaticFold(settings: Settings): Fold {
  const real = stepChainOf(settings).filter(({ isScripted }) => !isScripted);
  // Far below a real model's window, so that the tour folds.
  if (real.length === 0) return { atTokens: 900, keepSteps: 1 };
  return { atTokens: real.some(({ hasSmallWindow }) => hasSmallWindow) ? 3000 : 60_000, keepSteps: 2 };
}

export function canEmbed({ isScripted, protocol }: ModelSetting): boolean {
  return !isScripted && protocol !== "anthropic";
}

export function embeddingModelOf({ models, memory }: Settings): ModelSetting | undefined {
  const { serverId, model } = memory.embedding;
  const server = models.find(({ id }) => id === serverId);
  if (!server || !canEmbed(server) || !model) return undefined;
  return { ...server, model, price: undefined, providerTools: undefined };
}

export function usesMemory({ memory }: Settings): boolean {
  return memory.recalls || memory.tools.length > 0;
}

/** The models that a step is offered to, in order. */
export const stepChain = computed(() => stepChainOf(settings.value));

function stepChainOf(settings: Settings): ModelSetting[] {
  const { chains, tools, hasSubAgent, isCodeMode, memory } = settings;
  const hasTools = isCodeMode || hasSubAgent || memory.tools.length > 0 || tools.some((tool) => tool.isOn);
  const role = hasTools ? chains.tools : chains.text;
  return modelsOf(role.length > 0 ? role : chains.model, settings);
}

export function missingScopes(model: ModelSetting, scopes: string[]): string[] {
  return scopes.filter((scope) => !model.allowScopes.includes(scope));
}
