// Lays an endpoint's last messages over those that a page shows.

/** What is used of a `UIMessage`. */
export interface ChatMessage {
  id: string;
  role: string;
  parts: { type: string }[];
}

interface MergeOptions {
  /** Whether `latest` begins within `shown`, and not at the conversation's start. */
  keepsEarlier: boolean;
  /** Whether the page's last request failed, so that its message may be nowhere else. */
  keepsUnsent: boolean;
}

export function mergeLatest(
  shown: ChatMessage[],
  latest: ChatMessage[],
  options: MergeOptions,
): ChatMessage[] {
  const known = new Map(shown.map((message) => [message.id, message]));
  const start = options.keepsEarlier ? shown.findIndex(({ id }) => id === latest[0]?.id) : 0;
  // The page's own copy has what is not stored, such as the activity of sub-agents and a decision that is not sent.
  const merged = latest.map((message) => {
    const own = known.get(message.id);
    return own && gist(own) === gist(message) ? own : message;
  });
  const last = shown.at(-1);
  const isUnsent = options.keepsUnsent && last?.role === "user" && !latest.some(({ id }) => id === last.id);
  return [...shown.slice(0, start), ...merged, ...(isUnsent ? [last] : [])];
}

/** The text, and how far each call has come. */
function gist({ parts }: ChatMessage): string {
  const facts = parts.map((part) => {
    const { text = "", toolCallId, state = "", preliminary, approval } = Object(part);
    if (toolCallId === undefined) return part.type === "text" ? text : "";
    const isSettled = state.startsWith("output-") && !preliminary;
    return `[${toolCallId} ${isSettled} ${approval?.id}]`;
  });
  return facts.join("");
}
