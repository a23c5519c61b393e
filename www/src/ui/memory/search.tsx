import type { MemoryDocument, MemoryHit, SearchOptions } from "agentfold/memory";
import { Search as SearchIcon } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { describeMemoryFailure } from "../../agent/advice";
import { labelsIn } from "../../state/memory/documents";
import { openMemory } from "../../state/memory/open";
import { embeddingModelOf, settings } from "../../state/settings";
import { Button, Checkbox } from "../controls";
import { Hits } from "./hits";

type Mode = NonNullable<SearchOptions["mode"]>;

interface Found {
  hits?: MemoryHit[];
  failure?: string;
}

const MODES: Record<Mode, string> = { both: "Words and meaning", words: "Words", vectors: "Meaning" };

export function Search({ documents }: { documents: MemoryDocument[] }) {
  const [typed, setTyped] = useState("");
  // An object, so that the same words can be searched again after a failure.
  const [asked, setAsked] = useState({ query: "" });
  const [chosenMode, setMode] = useState<Mode>("both");
  const [includesHidden, setIncludesHidden] = useState(false);
  const [found, setFound] = useState<Found>();

  const hasModel = embeddingModelOf(settings.value) !== undefined;
  const mode = hasModel ? chosenMode : "words";
  const agentScopes = settings.value.memory.readScopes;
  const hiddenLabels = labelsIn(documents).filter((label) => !agentScopes.includes(label));
  const readScopes = includesHidden ? [...agentScopes, ...hiddenLabels] : agentScopes;

  useEffect(() => {
    if (!asked.query) return setFound(undefined);
    const controller = new AbortController();
    const { signal } = controller;
    search(asked.query, { mode, readScopes, signal }).then((result) => {
      if (!signal.aborted) setFound(result);
    });
    return () => controller.abort();
  }, [asked, mode, readScopes.join(), documents]);

  function submit(event: Event) {
    event.preventDefault();
    setFound({});
    setAsked({ query: typed.trim() });
  }

  function type(text: string) {
    setTyped(text);
    if (!text) setAsked({ query: "" });
  }

  return (
    <>
      <h2>Why a passage ranks</h2>
      <form class="row memory-search" onSubmit={submit}>
        <input
          type="search"
          aria-label="Search the memory"
          placeholder="A question, or some words"
          value={typed}
          onInput={(event) => type(event.currentTarget.value)}
        />
        <select
          aria-label="Search by"
          value={mode}
          onChange={(event) => setMode(event.currentTarget.value as Mode)}
        >
          {Object.entries(MODES).map(([value, label]) => (
            <option key={value} value={value} disabled={!hasModel && value !== "words"}>
              {label}
            </option>
          ))}
        </select>
        <Button type="submit" icon={SearchIcon}>
          Search
        </Button>
      </form>
      {hiddenLabels.length > 0 && (
        <Checkbox checked={includesHidden} onChange={setIncludesHidden}>
          Include what the agent may not read: {hiddenLabels.join(", ")}
        </Checkbox>
      )}
      <p class={found?.failure ? "error" : "hint"} role="status" aria-label="Search">
        {found && summarize(found, mode)}
      </p>
      {found?.hits && found.hits.length > 0 && <Hits hits={found.hits} />}
    </>
  );
}

async function search(query: string, options: SearchOptions): Promise<Found> {
  try {
    const memory = await openMemory();
    return { hits: await memory.search(query, { ...options, explain: true }) };
  } catch (error) {
    return { failure: describeMemoryFailure(error) };
  }
}

/** It goes by the hits, since a search of any mode is by words where there are no vectors to compare. */
function summarize({ hits, failure }: Found, mode: Mode): string {
  if (failure) return `The search failed. ${failure}`;
  if (!hits) return "Searching…";
  if (hits.length === 0) return "Nothing was found.";

  const count = hits.length === 1 ? "1 hit" : `${hits.length} hits, one for each file or note`;
  const hasSimilarity = hits.some(({ explanation }) => explanation?.similarity !== undefined);
  if (mode === "words") return `${count}. The score is the sum of what each word gave, by BM25.`;
  if (!hasSimilarity) return `${count}. None has a vector from this model, so only words count.`;
  if (mode === "vectors") return `${count}. The score is the similarity: the cosine of the two vectors.`;
  return `${count}. The score is a weighted mean of the words' sum and the similarity, each scaled from 0 to 1.`;
}
