import { change, type ModelSetting, modelsOf, settings } from "./settings";
import { uniqueName } from "./unique-name";

interface Preset extends Pick<ModelSetting, "protocol" | "model" | "baseURL" | "hasSmallWindow"> {
  label: string;
  isVendor?: boolean;
}

const vendor = { isVendor: true };
const onThisMachine = { protocol: "openai-compat", hasSmallWindow: true } as const;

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
    label: "Other",
    protocol: "openai-compat",
    model: "default",
    baseURL: "http://localhost:8080/v1",
  },
};

/** Adds the preset's model at the top of the chain, and gives its `uid`. */
export function connect(name: string, { protocol, model, baseURL, hasSmallWindow }: Preset): string {
  const { models, chains } = settings.value;
  const uid = crypto.randomUUID();
  const id = uniqueName(name, idsOf(models), "-");
  // As a fallback, a scripted model would hide the real one's failures.
  const real = modelsOf(chains.model, settings.value).filter(({ isScripted }) => !isScripted);
  change({
    models: [{ uid, id, protocol, model, baseURL, hasSmallWindow, allowScopes: [] }, ...models],
    chains: { ...chains, model: [id, ...idsOf(real)] },
  });
  return uid;
}

function idsOf(models: ModelSetting[]): string[] {
  return models.map(({ id }) => id);
}
