// Brings the memory's vectors up to date after a change of the embedding model.

import { computed } from "@preact/signals";
import { describeMemoryFailure } from "../../agent/advice";
import { problem } from "../problem";
import { embeddingModelOf, settings } from "../settings";
import { openMemory } from "./open";
import { enqueue, progress } from "./work";

/** The embedding model as a text, which changes only if the model, its server or its clearance does. */
export const embeddingChoice = computed(() => JSON.stringify(embeddingModelOf(settings.value) ?? null));

export function embedAgain(): Promise<void> {
  const report = (fraction: number) => {
    progress.value = { kind: "embedding", title: "Embedding the memory", fraction };
  };
  problem.value = undefined;
  return enqueue(async (stopped) => {
    report(0);
    try {
      const memory = await openMemory();
      await memory.embedMissing({
        signal: stopped,
        onProgress: ({ done, total }) => report(done / total),
      });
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
