// The scripts of code mode, with their calls, from the conversation's nodes.

import { computed } from "@preact/signals";
import type { ContextNode, Message, ToolCall, ToolMessage } from "agentfold";
import { codeOf } from "../agent/code-mode";
import { nodes } from "./chat";

export interface CallWithResult {
  call: ToolCall;
  result?: ToolMessage;
}

/** Its `call` is the model's, which holds the code. */
interface Script extends CallWithResult {
  /** The node that holds the code. */
  start: ContextNode;
  /** The calls that it made, oldest first. */
  calls: CallWithResult[];
  endedAt: number;
}

/** A script's nodes are its start and the steps with its calls. Those of a sub-agent that it called are not. */
export const scriptsByNode = computed(() => findScripts(nodes.value));

/** If two branches have the same id, this has the current one's. */
export const scriptsByCall = computed(() => {
  const scripts = [...new Set(scriptsByNode.value.values())];
  const current = scripts.filter(({ start }) => start.onBranch);
  return new Map([...scripts, ...current].map((script) => [script.call.id, script]));
});

export function callsIn(messages: Message[]): CallWithResult[] {
  const toolMessages = messages.filter((message) => message.role === "tool");
  const results = new Map(toolMessages.map((message) => [message.toolCallId, message]));
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
  return calls.map((call) => ({ call, result: results.get(call.id) }));
}

function findScripts(all: ContextNode[]): Map<string, Script> {
  const byId = new Map<string | undefined, ContextNode>(all.map((node) => [node.id, node]));
  const scripts = new Map<string, Script>();
  const started = new Set<ToolCall>();
  for (const node of all) {
    const parent = byId.get(node.parentId);
    if (node.child === undefined || !parent) continue;
    if (node.kind === "message") {
      // One step can hold the same code twice.
      const caller = callsIn(parent.messages).find(({ call }) => !started.has(call) && starts(call, node));
      if (!caller) continue;
      started.add(caller.call);
      scripts.set(node.id, { ...caller, start: node, calls: [], endedAt: node.startedAt });
      continue;
    }
    const script = scripts.get(parent.id);
    if (!script || node.child !== parent.child) continue;
    script.calls.push(...callsIn(node.messages));
    script.endedAt = Math.max(script.endedAt, node.startedAt + node.durationMs);
    scripts.set(node.id, script);
  }
  return scripts;
}

/** It goes by the code and not by a known name, since an imported conversation may name its code tool otherwise. */
function starts({ name, args }: ToolCall, { child, messages: [first] }: ContextNode): boolean {
  return name === child && first !== undefined && first.content === codeOf(args);
}
