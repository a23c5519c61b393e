import { refuseForeignTools } from "./bridge/foreign.js";
import { type Check, listOf } from "./checks.js";
import { ToolRegistry } from "./tool.js";
import type { Tool } from "./types/tools.js";

/** Takes a list or a registry. The core checks each tool, as it does an agent's. */
export const toolList: Check<Tool[]> = (value, path) => {
  if (value instanceof ToolRegistry) return value.list().map(({ name }) => value.get(name));
  refuseForeignTools(value);
  return listOf((tool) => tool as Tool)(value, path);
};
