// A draft is a batch that is not yet part of its log. A write that is torn by a crash can only be one.

import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";

export function newDraftPath(log: string, position: number): string {
  return join(log, `${position}.${randomUUID()}.draft`);
}

/** A draft that cannot be removed does no harm, so that is no failure. */
export async function discardDraft(path: string): Promise<void> {
  await rm(path, { force: true }).catch(() => {});
}

/** Removes the drafts that the log has grown past. Any other may belong to a writer that is alive. */
export async function discardOvertakenDrafts(log: string, names: string[], length: number): Promise<void> {
  for (const name of names) {
    if (name.endsWith(".draft") && Number.parseInt(name, 10) < length) await discardDraft(join(log, name));
  }
}
