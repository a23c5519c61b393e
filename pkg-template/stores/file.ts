import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import { withReadLast } from "../bridge/read-last.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { appendToLog } from "./file/append.js";
import { deleteLog } from "./file/delete.js";
import { takeLock } from "./file/lock.js";
import { listLogs, loadLog, readLast } from "./file/read.js";

export type { Store };

/**
 * Stores conversations as files under `directory`, which is created when it is first needed. Several
 * processes on one machine can share the directory.
 */
export function fileStore(directory: string): Required<Store> {
  const root = resolve(directory);
  const logs = join(root, "logs");
  const logOf = (id: string) => join(logs, fileName(id));
  const lockOf = (id: string) => join(root, "locks", fileName(id));
  const store: Required<Store> = {
    load: (id) => attempt("load a log", () => loadLog(logOf(id), id)),
    append: (id, position, records) =>
      attempt("append to a log", () => appendToLog(logOf(id), { id, position, records })),
    delete: (id) => attempt("delete a log", () => deleteLog(logOf(id), join(root, "deleted"))),
    list: () => attempt("list the logs", () => listLogs(logs)),
    lock: (id) => attempt("take a lock", () => takeLock(lockOf(id))),
  };
  return withReadLast(store, (id, length) => attempt("load a log", () => readLast(logOf(id), length)));
}

/** Hashes UTF-16, because UTF-8 would give every lone surrogate the same bytes. */
function fileName(id: string): string {
  return createHash("sha256").update(id, "utf16le").digest("hex");
}
