import { setKey } from "./keys";
import { change, changeChain, DEFAULTS, type ModelSetting, modelsOf, settings } from "./settings";

interface Preset extends Pick<ModelSetting, "protocol" | "model" | "baseURL"> {
  label: string;
  /** Well within the model's window. */
  foldAtTokens: number;
}

const vendor = { foldAtTokens: 60_000 };
const onThisMachine = { protocol: "openai-compat", foldAtTokens: 3000 } as const;

export const PRESETS: Record<string, Preset> = {
  local: { ...onThisMachine, label: "Local model", model: "local", baseURL: "/local/v1" },
  ollama: { ...onThisMachine, label: "Ollama", model: "qwen3", baseURL: "http://localhost:11434/v1" },
  openai: {
    ...vendor,
    label: "OpenAI",
    protocol: "openai-responses",
    model: "gpt-6.2-sol",
    baseURL: "https://api.openai.com/v1",
  },
  anthropic: {
    ...vendor,
    label: "Anthropic",
    protocol: "anthropic",
    model: "claude-sonnet-5-6",
    baseURL: "https://api.anthropic.com/v1",
  },
  gemini: {
    ...vendor,
    label: "Gemini",
    protocol: "gemini",
    model: "gemini-flash-latest",
    baseURL: "https://generativelanguage.googleapis.com/v1beta",
  },
  custom: {
    ...vendor,
    label: "Other",
    protocol: "openai-compat",
    model: "default",
    baseURL: "http://localhost:8080/v1",
  },
};

/** Adds the preset's model at the top of the chain, and gives its id. */
export function connect(name: string, { label: _, foldAtTokens, ...preset }: Preset): string {
  const { models, chains } = settings.value;
  let id = name;
  for (let count = 2; models.some((model) => model.id === id); count++) id = `${name}-${count}`;
  setKey(id, "", false);
  change({ models: [{ ...preset, id, allowScopes: [] }, ...models] });
  // As a fallback, a scripted model would hide the real one's failures.
  const real = modelsOf(chains.model, settings.value).filter((model) => !model.isScripted);
  changeChain("model", [id, ...real.map((model) => model.id)]);
  if (settings.value.fold.atTokens === DEFAULTS.fold.atTokens)
    change({ fold: { atTokens: foldAtTokens, keepSteps: 2 } });
  return id;
}
