// The chat that is open, as signals. Each has one part of its state, so that a streamed word renders only the reply.

import { batch, computed, signal } from "@preact/signals";
import type { AgentContext } from "agentfold";
import type { AgentChat, ChatState } from "agentfold/page";

const opened = signal<{ id: string; chat: AgentChat; state: ChatState } | undefined>(undefined);
let unsubscribe = () => {};

/** A copy of the chat's context, for the views that show more than messages. */
export const context = signal<AgentContext | undefined>(undefined);

/** Whether the conversation had a history, and has lost it since it was opened. */
export const wasDeleted = signal(false);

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

/** Nodes lack the provider's calls, so each reply on the branch is paired with the chat's message for it. */
export const providerCallsByReply = computed(() => {
  const steps = branch.value.filter(({ kind }) => kind !== "fold");
  const replies = steps.flatMap((node) => node.messages).filter(({ role }) => role === "assistant");
  // Those that are complete change only with the branch.
  const shown = messages.peek().filter(({ role, ending }) => role === "assistant" && !ending?.blocked);
  return new Map(replies.map((reply, index) => [reply, shown[index]?.providerCalls]));
});

export function showChat(id: string, next: AgentChat): void {
  function update(): void {
    const state = next.getSnapshot();
    const before = opened.value?.chat === next ? opened.value.state : undefined;
    // Another tab can add a branch and come back to the same head.
    const isCopyCurrent = context.value && before?.head === state.head && before?.branches === state.branches;
    const hadHistory = before !== undefined && (before.branches.length > 0 || wasDeleted.value);
    batch(() => {
      if (!isCopyCurrent) context.value = next.fork();
      opened.value = { id, chat: next, state };
      // A first message that could not be stored is taken back, which also leaves nothing.
      wasDeleted.value = hadHistory && state.branches.length === 0 && state.error?.code !== "store";
    });
  }
  unsubscribe();
  unsubscribe = next.subscribe(update);
  update();
}
