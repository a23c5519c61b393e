// The conversation that is open, as signals. The context is the truth, and `refresh` reads it again.

import { computed, signal } from "@preact/signals";
import type { AgentContext, ContextNode, Message, Part, Pending } from "agentfold";

export interface Conversation {
  id: string;
  context: AgentContext;
  nodes: ContextNode[];
  pending: Pending[];
  scopes: string[];
  isInterrupted: boolean;
}

export const conversation = signal<Conversation | undefined>(undefined);

export const nodes = computed(() => conversation.value?.nodes ?? []);

/** The conversation's own nodes on the current branch, without those of sub-agents. */
export const branch = computed(() => nodes.value.filter((node) => node.onBranch && node.child === undefined));

export function show(id: string, context: AgentContext): void {
  const { pending, scopes, interrupted: isInterrupted } = context;
  conversation.value = { id, context, nodes: context.nodes(), pending, scopes, isInterrupted };
}

export function refresh(): void {
  const open = conversation.value;
  if (open) show(open.id, open.context);
}

export function partsOf(content: string | Part[]): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf({ content }: Pick<Message, "content">): string {
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : `[${part.name ?? part.type}]`)).join(" ");
}
