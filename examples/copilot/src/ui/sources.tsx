import type { ChatMessage } from "agentfold/react";

/** The passages that the model was shown. It may not have used them all. */
export function Sources({ sources }: Pick<ChatMessage, "sources">) {
  if (sources.length === 0) return null;
  return (
    <ul className="sources" aria-label="Sources">
      {sources.map(({ id, url, toolCallId, title, text }) => (
        <li key={`${toolCallId} ${id ?? url}`}>
          <details>
            <summary>{labelOf(title, url)}</summary>
            <blockquote>{text}</blockquote>
            {url && (
              <a href={url} target="_blank" rel="noopener noreferrer">
                {url}
              </a>
            )}
          </details>
        </li>
      ))}
    </ul>
  );
}

/** A source has a URL if the model's provider found it on the web. */
function labelOf(title: string | undefined, url: string | undefined): string {
  if (url) return title ?? url;
  return title ? `Help: ${title}` : "Your preference";
}
