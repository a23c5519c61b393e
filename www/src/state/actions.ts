// What the page does with its chat: it gives each run an agent and a timeline, and shows what goes wrong.

import { computed, signal } from "@preact/signals";
import { type Agent, AgentContext, type AgentEvent, type Part, type RunResult } from "agentfold";
import type { AgentChat, ChatMessage } from "agentfold/page";
import { explain } from "../agent/advice";
import { buildAgent } from "../agent/build";
import { MEMORY_TOOLS } from "../agent/memory-tools";
import { catchUp, DELETED } from "./catch-up";
import { chat, context, conversationId, error, messages, wasDeleted } from "./chat";
import { textOf } from "./content";
import { returnToDraft } from "./draft";
import { noteUse } from "./listings";
import { announceChange } from "./memory/changes";
import { problem, STORAGE_ADVICE } from "./problem";
import { settings } from "./settings";
import { noteFold, notePartial, record } from "./timeline";

const WRITING_TOOLS: string[] = [MEMORY_TOOLS.remember, MEMORY_TOOLS.forget];

/** By conversation, since a run goes on when another conversation is opened. */
const bylines = signal<Record<string, { model?: string; note?: string }>>({});

/** What the byline of the streaming reply says. */
export const byline = computed(() => bylines.value[conversationId.value ?? ""]);

/** What the timeline calls the next run. */
let runTitle = "";
const returnedIds = new Set<string>();

/** During a run, this steers it. */
export async function send(content: string | Part[]): Promise<void> {
  const current = await begin(textOf({ content }), "Your message was not sent, and is back in its box.");
  if (current) current.steer(content);
  else returnToDraft(content);
}

export async function approve(pendingId: string): Promise<void> {
  (await begin("Approved", "Your approval was not used."))?.approve(pendingId);
}

export async function deny(pendingId: string, reason: string): Promise<void> {
  (await begin("Denied", "Your denial was not used."))?.deny(pendingId, reason);
}

export async function resume(): Promise<void> {
  (await begin("Continued", "The run was not continued."))?.resume();
}

/** Without a node, goes back to before the first message. `toEdit` goes into the draft. Gives whether it did. */
export async function rewindTo(
  nodeId = new AgentContext().snapshot().id,
  toEdit?: string | Part[],
): Promise<boolean> {
  const current = await chatIfCurrent("Nothing was rewound.");
  if (!current) return false;
  if (toEdit) returnToDraft(toEdit);
  return current.switchTo(nodeId);
}

async function begin(title: string, ifBehind: string): Promise<AgentChat | undefined> {
  const current = await chatIfCurrent(ifBehind);
  runTitle = title;
  return current;
}

/** An action that was chosen from an outdated view is not taken: a rewind could ask for an approval that was given. */
async function chatIfCurrent(ifBehind: string): Promise<AgentChat | undefined> {
  const current = chat.value;
  return (await catchUp(`It is shown as it is now. ${ifBehind}`)) ? undefined : current;
}

export function agentForRun(id: string): Agent {
  const agent = buildAgent(settings.value, record(id, runTitle));
  noteUse(id, runTitle);
  return agent;
}

export function onEvent(id: string, event: AgentEvent): void {
  if (event.type === "step_start") bylines.value = { ...bylines.value, [id]: { model: event.model } };
  if (event.type === "retry") {
    const note = `Trying again: ${event.model} failed with ${event.error.code}`;
    bylines.value = { ...bylines.value, [id]: { note } };
  }
  if (event.type === "fold") noteFold(id);
  if (event.type === "done" && endsInPartial(event.result)) notePartial(id, event.result.text);
  if (wroteToMemory(event)) announceChange();
}

function endsInPartial({ status, finishReason }: RunResult): boolean {
  return status === "aborted" && finishReason === "other";
}

/** A script's calls arrive inside `child` events. */
function wroteToMemory(event: AgentEvent): boolean {
  if (event.type === "child") return wroteToMemory(event.event);
  return event.type === "tool_result" && WRITING_TOOLS.includes(event.name);
}

export function contentOf({ content, files }: ChatMessage): Part[] {
  return content ? [...files, { type: "text", text: content }] : [...files];
}

function returnToDraftOnce(status: ChatMessage["status"]): void {
  const due = messages.value.filter(
    (message) => message.status === status && !message.isSaved && !returnedIds.has(message.id),
  );
  for (const message of due.reverse()) {
    returnedIds.add(message.id);
    returnToDraft(contentOf(message));
  }
}

messages.subscribe(() => returnToDraftOnce("unsent"));

error.subscribe(async (failure) => {
  if (!failure) return;
  // To a run, a deletion looks like any other write from elsewhere.
  if (failure.code === "context_busy" && wasDeleted.value) {
    problem.value = DELETED;
    return;
  }
  const unopened = {
    title: "The conversation could not be opened",
    advice: STORAGE_ADVICE,
    detail: failure.message,
  };
  problem.value = context.value ? await explain(failure, settings.value) : unopened;
});

// A steering message is not stored until the next step or a pause, so a reload would lose it.
addEventListener("pagehide", ({ persisted: mayComeBack }) => {
  if (!mayComeBack) returnToDraftOnce("queued");
});
