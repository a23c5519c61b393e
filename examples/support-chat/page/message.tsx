import type { RunEnding } from "agentfold";
import { type DynamicToolUIPart, getToolName, isToolUIPart, type ToolUIPart, type UIMessage } from "ai";

export type SupportMessage = UIMessage<{ ending?: RunEnding | null }>;

type OnDecide = (decision: { id: string; approved: boolean }) => void;

const ENDINGS: Partial<Record<RunEnding["status"], string>> = {
  aborted: "Stopped.",
  budget_exceeded: "The daily limit was reached before this could be answered.",
  failed: "This answer failed.",
};

const CALL_STATES: Partial<Record<ToolUIPart["state"], string>> = {
  "approval-requested": "Needs your approval",
  "output-available": "Done",
  "output-denied": "Denied",
  "output-error": "Failed",
};

export function Message({ message, onDecide }: { message: SupportMessage; onDecide: OnDecide }) {
  const ending = message.metadata?.ending;
  const note = ending && ENDINGS[ending.status];
  return (
    <article className={message.role} aria-label={message.role === "user" ? "You" : "Support"}>
      {message.parts.map((part, index) => {
        // biome-ignore lint/suspicious/noArrayIndexKey: a text has no id, and parts are never reordered
        if (part.type === "text") return part.text && <p key={index}>{part.text}</p>;
        return isToolUIPart(part) && <Call key={part.toolCallId} part={part} onDecide={onDecide} />;
      })}
      {note && <small>{note}</small>}
    </article>
  );
}

function titleOf(part: ToolUIPart | DynamicToolUIPart): string {
  // The provider's own tools, such as web search, are dynamic.
  if (part.type === "dynamic-tool") return part.toolName;
  const { order = "" } = Object(part.input);
  return getToolName(part) === "refund" ? `Refund order ${order}` : "Schedule a follow-up";
}

function Call({ part, onDecide }: { part: ToolUIPart | DynamicToolUIPart; onDecide: OnDecide }) {
  return (
    <div className="call">
      <strong>{titleOf(part)}</strong>
      <small>{CALL_STATES[part.state] ?? "Working…"}</small>
      {part.state === "approval-requested" && (
        <div>
          <button
            type="button"
            className="primary"
            onClick={() => onDecide({ id: part.approval.id, approved: true })}
          >
            Approve
          </button>
          <button type="button" onClick={() => onDecide({ id: part.approval.id, approved: false })}>
            Deny
          </button>
        </div>
      )}
    </div>
  );
}
