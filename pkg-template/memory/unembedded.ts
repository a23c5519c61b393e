// Finds the documents that lack vectors from the first model that is cleared for them.

import type { SplitDocument } from "./adding.js";
import type { Backend, StoredDocument } from "./backend.js";
import { clearedFor, type Embedder } from "./embedder.js";

const PAGE_SIZE = 500;

export async function findUnembedded(backend: Backend, embedder: Embedder): Promise<SplitDocument[]> {
  const models = embedder.models();
  if (models.length === 0) return [];

  function isUnembedded({ document, passages }: StoredDocument): boolean {
    const [model] = clearedFor(models, document.scopes);
    // A document with its own vector may have no text to embed.
    if (!model || !/\S/.test(document.text)) return false;
    return passages.some(({ embedding }) => !(embedding && embedder.makes(model, embedding)));
  }

  const found: SplitDocument[] = [];
  let ids: string[] = [];
  do {
    ids = (await backend.list([], ids.at(-1), PAGE_SIZE)).map(({ id }) => id);
    for (const { document, passages } of (await backend.read(ids)).filter(isUnembedded)) {
      found.push({ document, vector: undefined, ranges: passages.map(({ ranges }) => ranges) });
    }
  } while (ids.length === PAGE_SIZE);
  return found;
}
