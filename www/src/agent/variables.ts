// The environment variables from which a copied program reads its credentials.

import { PRESETS } from "../state/presets";
import type { ModelSetting } from "../state/settings";
import { uniqueName } from "../state/unique-name";

/** How the model's variables begin. No two models share one, or one's key would go to the other's server. */
export function variablePrefix(model: ModelSetting, models: ModelSetting[]): string {
  const taken: string[] = [];
  for (const other of models) {
    const prefix = uniqueName(preferredPrefix(other), taken, "_");
    if (other.uid === model.uid) return prefix;
    taken.push(prefix);
  }
  return preferredPrefix(model);
}

function preferredPrefix({ id, baseURL }: ModelSetting): string {
  const words = id.toUpperCase().match(/[A-Z\d]+/g) ?? [];
  const prefix = words.join("_");
  // OPENAI_API_KEY is probably set already, and is not meant for another server.
  const preset = PRESETS[prefix.toLowerCase()];
  const isMisleading = preset?.isVendor && hostOf(preset.baseURL) !== hostOf(baseURL);
  return isMisleading || !/^[A-Z]/.test(prefix) ? ["MODEL", ...words].join("_") : prefix;
}

function hostOf(baseURL: string): string | undefined {
  return URL.parse(baseURL)?.host;
}
