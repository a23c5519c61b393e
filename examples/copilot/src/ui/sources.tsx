import type { ChatMessage } from "agentfold/react";

/** The passages that the model was shown. It may not have used them all. */
export function Sources({ sources }: Pick<ChatMessage, "sources">) {
  if (sources.length === 0) return null;
  return (
    <ul className="sources" aria-label="Sources">
      {sources.map(({ id, toolCallId, title, text }) => (
        <li key={`${toolCallId} ${id}`}>
          <details>
            <summary>{title ? `Help: ${title}` : "Your preference"}</summary>
            <blockquote>{text}</blockquote>
          </details>
        </li>
      ))}
    </ul>
  );
}
