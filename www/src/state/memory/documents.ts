// What the memory holds.

import type { MemoryDocument } from "agentfold/memory";
import { attempt } from "../problem";
import { announceChange } from "./changes";
import { openMemory } from "./open";

export function isNote({ metadata }: Pick<MemoryDocument, "metadata">): boolean {
  return metadata?.remembered === true;
}

export function labelsIn(documents: MemoryDocument[]): string[] {
  return [...new Set(documents.flatMap(({ scopes }) => scopes))].sort();
}

export async function listDocuments(): Promise<MemoryDocument[]> {
  const memory = await openMemory();
  const documents: MemoryDocument[] = [];
  let cursor: string | undefined;
  do {
    const page = await memory.list({ cursor });
    documents.push(...page.documents);
    cursor = page.cursor;
  } while (cursor !== undefined);
  return documents;
}

export function deleteDocument({ id, title = "The note" }: MemoryDocument): Promise<void> {
  const about = { title: `${title} could not be deleted`, advice: "Allow this site to store data." };
  return attempt(about, async () => {
    const memory = await openMemory();
    await memory.delete(id);
    announceChange();
  });
}
