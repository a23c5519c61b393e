import type { MemoryDocument } from "agentfold/memory";
import { useEffect, useState } from "preact/hooks";
import { describeMemoryFailure } from "../../agent/advice";
import { revision } from "../../state/memory/changes";
import { listDocuments } from "../../state/memory/documents";
import { embeddingChoice } from "../../state/memory/embedding";

interface Listed {
  documents?: MemoryDocument[];
  failure?: string;
}

/** All that the memory holds, as it changes. It has neither field until the first reading ends. */
export function useDocuments(): Listed {
  const [listed, setListed] = useState<Listed>({});
  useEffect(() => {
    let isCurrent = true;
    listDocuments().then(
      (documents) => isCurrent && setListed({ documents }),
      (error) => isCurrent && setListed({ failure: describeMemoryFailure(error) }),
    );
    return () => {
      isCurrent = false;
    };
  }, [revision.value, embeddingChoice.value]);
  return listed;
}
