// A call can wait for so long that its tool is gone, or come from another program's conversation.

import { computed } from "@preact/signals";
import type { ContextNode, Pending } from "agentfold";
import { CODE_TOOL } from "../agent/code-mode";
import { SUB_AGENT } from "../agent/sample-tools";
import { nodes, pending } from "./chat";
import { callsIn } from "./scripts";
import { settings } from "./settings";

interface MissingTool {
  name: string;
  /** Whether switching code mode on or off would bring it back. */
  isDueToCodeMode: boolean;
}

/** By pending id, the tool that a waiting call needs and the agent lacks. */
export const missingTools = computed(() => {
  const missing = new Map<string, MissingTool>();
  if (pending.value.length === 0) return missing;
  const callers = findCallers(nodes.value);
  for (const waiting of pending.value) {
    const tool = firstMissing(waiting, callers.get(waiting.callId) ?? []);
    if (tool) missing.set(waiting.id, tool);
  }
  return missing;
});

const toolNames = computed(() => {
  const { tools, hasSubAgent, memory } = settings.value;
  const own = tools.filter(({ isOn }) => isOn).map(({ name }) => name);
  return [...own, ...(hasSubAgent ? [SUB_AGENT.name] : []), ...memory.tools];
});

function firstMissing({ name: called }: Pending, callers: string[]): MissingTool | undefined {
  const [outermost = called, ...inner] = [...callers, called];
  const offered = settings.value.isCodeMode ? [CODE_TOOL] : toolNames.value;
  if (!offered.includes(outermost)) {
    return { name: outermost, isDueToCodeMode: [CODE_TOOL, ...toolNames.value].includes(outermost) };
  }
  const name = inner.find((it) => !toolNames.value.includes(it));
  return name === undefined ? undefined : { name, isDueToCodeMode: false };
}

/** By call id, the scripts and sub-agents that a call of the current branch is within, outermost first. */
function findCallers(all: ContextNode[]): Map<string, string[]> {
  const byNode = new Map<string | undefined, string[]>();
  const byCall = new Map<string, string[]>();
  for (const { id, parentId, child, messages, onBranch } of all) {
    const above = byNode.get(parentId) ?? [];
    const callers = child === undefined ? [] : [...new Set([...above, child])];
    byNode.set(id, callers);
    if (onBranch) for (const { call } of callsIn(messages)) byCall.set(call.id, callers);
  }
  return byCall;
}
