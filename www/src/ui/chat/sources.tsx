import type { Source } from "agentfold";
import { BookOpen, ChevronRight } from "lucide-preact";

/** A passage may come from any file, so it is shown as plain text, and its address is no link. */
export function Sources({ sources }: { sources: readonly Source[] }) {
  if (sources.length === 0) return null;
  return (
    <ul class="sources" aria-label="Sources">
      {sources.map(({ id, title, url, text }, index) => (
        <li key={index}>
          <details>
            <summary>
              <BookOpen size={13} />
              <span class="ellipsis">{title ?? url ?? id ?? "A source"}</span>
              <ChevronRight size={13} class="chevron" />
            </summary>
            <p class="plain">{text ?? url ?? "It has no passage."}</p>
          </details>
        </li>
      ))}
    </ul>
  );
}
