import { join, resolve } from "node:path";
import { withExtras } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { deleteLog } from "./file/delete.js";
import { appendAndIndex, conversationIndex, removeEntry } from "./file/entries.js";
import { addKeys, hasKey } from "./file/keys.js";
import { takeLock } from "./file/lock.js";
import { readNote, swapNote } from "./file/notes.js";
import { openLog, readLast } from "./file/open-log.js";
import { lockPath, logPath, logsPath } from "./file/paths.js";
import { listLogs, loadLog } from "./file/read.js";
import { withoutMemories } from "./log-ids.js";

export type { Store };

/**
 * Stores conversations as files under `directory`, which is created when it is first needed. Several
 * processes on one machine can share the directory.
 */
export function fileStore(directory: string): Required<Store> {
  const root = resolve(directory);
  const logOf = (id: string) => logPath(root, id);
  const store: Required<Store> = {
    load: (id) => attempt("load a log", () => loadLog(logOf(id), id)),
    append: (id, position, records) =>
      attempt("append to a log", () => appendAndIndex(root, { id, position, records })),
    delete: (id) =>
      attempt("delete a log", async () => {
        await deleteLog(logOf(id), join(root, "deleted"));
        await removeEntry(root, id);
      }),
    list: () => attempt("list the logs", () => listLogs(logsPath(root))).then(withoutMemories),
    lock: (id) => attempt("take a lock", () => takeLock(lockPath(root, id))),
  };
  return withExtras(store, {
    readLast: (id, length) => attempt("read a log", () => readLast(logOf(id), id, length)),
    openLog: (id) => attempt("open a log", () => openLog(logOf(id), id)),
    hasKey: (id, key) => attempt("look up a key", () => hasKey(logOf(id), key)),
    addKeys: (id, keys) => attempt("add keys", () => addKeys(logOf(id), keys)),
    readNote: (id, name) => attempt("read a note", () => readNote(root, id, name)),
    swapNote: (id, name, old, text) => attempt("write a note", () => swapNote(root, id, name, old, text)),
    index: conversationIndex(root),
  });
}
