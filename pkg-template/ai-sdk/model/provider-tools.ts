// Brings the AI SDK's provider tools, which hold schemas and functions, to the plain JSON that the core carries.

import { isObject } from "../../bridge/encode.js";
import type { ProviderTool } from "../../types/models.js";
import { misconfigured } from "./check.js";
import type { ProviderToolSpec, Version } from "./specification.js";

export function isProviderTool(tool: unknown): tool is Record<string, unknown> {
  return isObject(tool) && (tool.type === "provider" || tool.type === "provider-defined");
}

/** The rest of each entry is left for the core to check. */
export function plainProviderTools(entries: unknown, version: Version): ProviderTool[] {
  if (!Array.isArray(entries)) throw misconfigured("providerTools must be a list");
  return entries.map((entry, index) => {
    const path = `providerTools[${index}]`;
    if (isProviderTool(entry)) throw misconfigured(`${path} must hold the tool, as in { definition: tool }`);
    const spec = toSpec(entry?.definition, version, `${path}.definition`);
    // In a closure, since the arguments may hold the key of an MCP server.
    return { ...entry, definition: { toJSON: () => spec } };
  });
}

/** The tool as `doStream` takes it. A tool that is in that form already stays the same. */
export function toSpec(definition: unknown, version: Version, path: string): ProviderToolSpec {
  const tool: unknown = Object(definition).toJSON?.() ?? definition;
  if (!isProviderTool(tool) || typeof tool.id !== "string") {
    throw misconfigured(
      `${path} must be a tool of the provider's package, such as openai.tools.webSearch() gives`,
    );
  }
  if (tool.execute != null)
    throw misconfigured(`${path} has execute, so it is not a tool that the provider runs`);
  const args = isObject(tool.args) ? tool.args : {};
  if ((args.requireApproval ?? "never") !== "never") {
    throw misconfigured(
      `${path} cannot have requireApproval: to approve an MCP server's calls, use mcpTools`,
    );
  }
  return {
    type: version === "v2" ? "provider-defined" : "provider",
    id: tool.id,
    name: typeof tool.name === "string" ? tool.name : nameFor(tool.id),
    args,
  };
}

/**
 * The provider's own name, such as `web_search` for `anthropic.web_search_20250305`. Under any other, an earlier call
 * could not go back in a request that leaves its tool out.
 */
function nameFor(id: string): string {
  const name = id.slice(id.indexOf(".") + 1).replace(/_\d{8}$/, "");
  return id.startsWith("anthropic.") ? name.replace("tool_search_", "tool_search_tool_") : name;
}
