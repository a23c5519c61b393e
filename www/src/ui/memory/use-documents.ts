import type { MemoryDocument } from "agentfold/memory";
import { useEffect, useState } from "preact/hooks";
import { describeMemoryFailure } from "../../agent/advice";
import { revision } from "../../state/memory/changes";
import { listDocuments } from "../../state/memory/documents";
import { embeddingChoice } from "../../state/memory/embedding";
import { openMemory } from "../../state/memory/open";

interface Listed {
  documents?: MemoryDocument[];
  /** How many of them lack vectors from the embedding model. */
  unembedded?: number;
  failure?: string;
}

async function read(): Promise<Listed> {
  const memory = await openMemory();
  return { documents: await listDocuments(), unembedded: (await memory.unembedded()).length };
}

/** All that the memory holds, as it changes. It has no field until the first reading ends. */
export function useDocuments(): Listed {
  const [listed, setListed] = useState<Listed>({});
  useEffect(() => {
    let isCurrent = true;
    read().then(
      (listed) => isCurrent && setListed(listed),
      (error) => isCurrent && setListed({ failure: describeMemoryFailure(error) }),
    );
    return () => {
      isCurrent = false;
    };
  }, [revision.value, embeddingChoice.value]);
  return listed;
}
