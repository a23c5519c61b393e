// Adds files to the memory, and keeps what became of each.

import { signal } from "@preact/signals";
import type { MemoryDocument } from "agentfold/memory";
import { describeMemoryFailure } from "../../agent/advice";
import { embeddingModelOf, missingScopes, settings } from "../settings";
import { openMemory } from "./open";
import { readText } from "./read-text";
import { enqueue, progress } from "./work";

export interface FileOutcome {
  name: string;
  result: "added" | "replaced" | "refused" | "failed";
  remark?: string;
}

interface FileOptions {
  scopes: string[];
  stopped: AbortSignal;
  /** Takes how much of the file is done, from 0 to 1. */
  report(part: number): void;
  /** Why an earlier file of the selection could not be added. */
  failure: string | undefined;
}

/** Those of the latest selection, and of any that were still being added when it was made. */
export const outcomes = signal<FileOutcome[]>([]);

export function addFiles(files: File[], scopes: string[]): Promise<void> {
  if (!progress.value) outcomes.value = [];
  return enqueue(async (stopped) => {
    let failure: string | undefined;
    for (const [index, file] of files.entries()) {
      const title = `Adding ${file.name} (${index + 1} of ${files.length})`;
      const report = (part: number) => {
        progress.value = { kind: "adding", title, fraction: (index + part) / files.length };
      };
      report(0);
      const outcome = await addFile(file, { scopes, stopped, report, failure });
      if (outcome.result === "failed") failure = outcome.remark;
      outcomes.value = [...outcomes.value, outcome];
    }
  });
}

async function addFile(file: File, { scopes, stopped, report, failure }: FileOptions): Promise<FileOutcome> {
  const { name } = file;
  let text: string;
  try {
    text = await readText(file);
  } catch (error) {
    return { name, result: "refused", remark: (error as Error).message };
  }

  // What failed for one file, such as a server, would keep the user waiting for each of the others.
  if (failure) return { name, result: "failed", remark: failure };

  try {
    const memory = await openMemory();
    const old = await memory.get(name);
    await memory.add([{ id: name, title: name, text, scopes }], {
      signal: stopped,
      onProgress: ({ done, total }) => report(done / total),
    });
    return { name, result: old ? "replaced" : "added", remark: remarkOnLabels(scopes, old) };
  } catch (error) {
    return {
      name,
      result: "failed",
      remark: stopped.aborted ? "You stopped it." : describeMemoryFailure(error),
    };
  }
}

function remarkOnLabels(scopes: string[], old: MemoryDocument | undefined): string | undefined {
  const remarks: string[] = [];
  const lost = old?.scopes.filter((scope) => !scopes.includes(scope)) ?? [];
  if (lost.length > 0) remarks.push(`It is no longer labelled ${lost.join(", ")}.`);

  const model = embeddingModelOf(settings.value);
  const missing = model ? missingScopes(model, scopes) : [];
  if (missing.length > 0) {
    remarks.push(`Only its words are searched, since ${model?.id} is not cleared for ${missing.join(", ")}.`);
  }
  return remarks.join(" ") || undefined;
}
