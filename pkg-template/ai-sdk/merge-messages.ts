// Lays an endpoint's last messages over those that a page shows.

import { isProviderPart } from "../chat/ai-sdk/provider-parts.js";

/** What is used of a `UIMessage`. */
export interface SyncedMessage {
  id: string;
  role: string;
  parts: { type: string }[];
  metadata?: unknown;
}

interface MergeOptions {
  /** Whether `latest` begins within `shown`, and not at the conversation's start. */
  keepsEarlier: boolean;
  /** Whether the page's last request failed, so that its message or its decision may be nowhere else. */
  hasFailed: boolean;
}

export function mergeLatest(
  shown: SyncedMessage[],
  latest: SyncedMessage[],
  options: MergeOptions,
): SyncedMessage[] {
  const known = new Map(shown.map((message) => [message.id, message]));
  const start = options.keepsEarlier ? shown.findIndex(({ id }) => id === latest[0]?.id) : 0;
  // The page's own copy has what is not stored, such as the activity of sub-agents and a decision that is not sent.
  const merged = latest.map((message) => {
    const own = known.get(message.id);
    if (!own || gist(own) !== gist(message)) return message;
    // A decision that was lost is asked for again.
    return options.hasFailed && hasDecision(own) ? message : own;
  });
  const unsent = options.hasFailed && endsUnsent(shown, latest) ? shown.slice(-1) : [];
  return [...shown.slice(0, start), ...merged, ...unsent];
}

/** Whether the page's last message is a question that the endpoint does not have. */
export function endsUnsent(shown: SyncedMessage[], latest: SyncedMessage[]): boolean {
  const last = shown.at(-1);
  return last?.role === "user" && !latest.some(({ id }) => id === last.id);
}

/** Whether the endpoint has gone on from the page's last message, and without a failure. */
export function hasGoneOn(shown: SyncedMessage[], latest: SyncedMessage[]): boolean {
  const [own, newest] = [shown.at(-1), latest.at(-1)];
  if (!own || !newest || !latest.some(({ id }) => id === own.id)) return false;
  if (endingOf(newest) === "failed") return false;
  return newest.id !== own.id || gist(newest) !== gist(own);
}

function hasDecision({ parts }: SyncedMessage): boolean {
  return parts.some((part) => Object(part).state === "approval-responded");
}

/** A run that left no reply has its ending on the user's message. */
function endingOf({ metadata }: SyncedMessage): string {
  return Object(metadata).ending?.status ?? "";
}

/** The text, how far each call has come, the number of files, and how the run ended. */
function gist(message: SyncedMessage): string {
  const facts = message.parts.map((part) => {
    const { text = "", toolCallId, state = "", preliminary, approval } = Object(part);
    if (toolCallId === undefined || isProviderPart(part)) return part.type === "text" ? text : "";
    const isSettled = state.startsWith("output-") && !preliminary;
    return `[${toolCallId} ${isSettled} ${approval?.id}]`;
  });
  // A stream has the provider's calls within the text, and a history has them before it.
  const providerCalls = message.parts.filter(isProviderPart).map((part) => {
    const { toolCallId, state, output } = Object(part);
    return `[${toolCallId} ${state} ${output?.status}]`;
  });
  const fileCount = message.parts.filter(({ type }) => type === "file").length;
  return `${endingOf(message)} ${fileCount} ${providerCalls.join("")} ${facts.join("")}`;
}
