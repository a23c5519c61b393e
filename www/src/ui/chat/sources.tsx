import type { Source } from "agentfold";
import { BookOpen, ChevronRight, ExternalLink } from "lucide-preact";

/** A passage may come from any file or page, so it is shown as plain text. */
export function Sources({ sources }: { sources: readonly Source[] }) {
  if (sources.length === 0) return null;
  return (
    <ul class="sources" aria-label="Sources">
      {sources.map(({ id, title, url, text }, index) => {
        const address = webAddressOf(url);
        return (
          <li key={index}>
            <details>
              <summary>
                <BookOpen size={13} />
                <span class="ellipsis">{title ?? url ?? id ?? "A source"}</span>
                <ChevronRight size={13} class="chevron" />
              </summary>
              <p class="plain">{text ?? url ?? "It has no passage."}</p>
            </details>
            {address && (
              <a href={address.href} target="_blank" rel="noopener noreferrer" title={address.href}>
                <span class="ellipsis">{address.hostname}</span>
                <ExternalLink size={13} />
              </a>
            )}
          </li>
        );
      })}
    </ul>
  );
}

function webAddressOf(url = ""): URL | undefined {
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
}
