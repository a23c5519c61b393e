// The chat that is open, as signals. Each has one part of its state, so that a streamed word renders only the reply.

import { batch, computed, signal } from "@preact/signals";
import type { AgentContext } from "agentfold";
import type { AgentChat, ChatState } from "agentfold/page";

const opened = signal<{ id: string; chat: AgentChat; state: ChatState } | undefined>(undefined);
let unsubscribe = () => {};

/** A copy of the chat's context, for the views that show more than messages. */
export const context = signal<AgentContext | undefined>(undefined);

export const conversationId = computed(() => opened.value?.id);
export const chat = computed(() => opened.value?.chat);
export const status = computed(() => opened.value?.state.status ?? "loading");
export const isRunning = computed(() => status.value === "running");
export const error = computed(() => opened.value?.state.error);
export const pending = computed(() => opened.value?.state.pending ?? []);
export const messages = computed(() => opened.value?.state.messages ?? []);
export const scopes = computed(() => context.value?.scopes ?? []);
export const nodes = computed(() => context.value?.nodes() ?? []);

/** The conversation's own nodes on the current branch, without those of sub-agents. */
export const branch = computed(() => nodes.value.filter((node) => node.onBranch && node.child === undefined));

export function showChat(id: string, next: AgentChat): void {
  function update(): void {
    const state = next.getSnapshot();
    const before = opened.value;
    const isCopyCurrent = context.value && before?.chat === next && before.state.head === state.head;
    batch(() => {
      if (!isCopyCurrent) context.value = next.fork();
      opened.value = { id, chat: next, state };
    });
  }
  unsubscribe();
  unsubscribe = next.subscribe(update);
  update();
}
