// Brings the memory's vectors up to date after a change of the embedding model.

import { computed } from "@preact/signals";
import { describeMemoryFailure } from "../../agent/advice";
import { persisted } from "../persisted";
import { problem } from "../problem";
import { embeddingModelOf, settings } from "../settings";
import { listDocuments } from "./documents";
import { openMemory } from "./open";
import { enqueue, progress } from "./work";

/** The embedding model as a text, which changes only if the model, its server or its clearance does. */
export const embeddingChoice = computed(() => JSON.stringify(embeddingModelOf(settings.value) ?? null));

/** A memory does not tell which documents have vectors, so the page notes what may have left some without. */
export const mayLackVectors = persisted("may-lack-vectors", false);

let lastChoice = embeddingChoice.value;
embeddingChoice.subscribe((choice) => {
  if (choice !== lastChoice) mayLackVectors.value = true;
  lastChoice = choice;
});

export function embedAgain(): Promise<void> {
  const report = (fraction: number) => {
    progress.value = { kind: "embedding", title: "Embedding the memory", fraction };
  };
  problem.value = undefined;
  return enqueue(async (stopped) => {
    const choice = embeddingChoice.value;
    report(0);
    try {
      const memory = await openMemory();
      await memory.add(await listDocuments(), {
        signal: stopped,
        onProgress: ({ done, total }) => report(done / total),
      });
      if (choice === embeddingChoice.value) mayLackVectors.value = false;
    } catch (error) {
      if (stopped.aborted) return;
      problem.value = {
        title: "The memory could not be embedded",
        advice: "What was done is kept, so embedding again goes on from there.",
        detail: describeMemoryFailure(error),
      };
    }
  });
}
