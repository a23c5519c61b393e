// The tools that a model's provider runs, from the JSON that was typed for them.

import type { Protocol, ProviderTool } from "agentfold";
import { isRecord } from "./repair";

/** Chat Completions has no such tool, though some of its servers have their own. */
export const WEB_SEARCH: Partial<Record<Protocol, object>> = {
  "openai-responses": { type: "web_search" },
  anthropic: { type: "web_search_20250305", name: "web_search" },
  gemini: { googleSearch: {} },
};

/** A remote MCP server's token is under one of these. */
const KEY_FIELD = /"(authorization\w*|headers)"\s*:/i;

/** Takes one tool or a list, each as its provider writes it or as a `ProviderTool`. Gives `undefined` for anything else. */
export function parseProviderTools(text = ""): ProviderTool[] | undefined {
  try {
    const tools: unknown[] = [JSON.parse(text)].flat();
    if (!tools.every(isRecord)) return undefined;
    return tools.map((tool) =>
      isRecord(tool.definition) ? { ...tool, definition: tool.definition } : { definition: tool },
    );
  } catch {
    return undefined;
  }
}

export function checkProviderTools(text: string): string | undefined {
  if (!parseProviderTools(text)) return 'must be JSON, such as [{ "type": "web_search" }]';
  if (KEY_FIELD.test(text)) return "must hold no key or header, since the settings are saved and copied";
}
