import type { ConversationIndex, IndexEntry } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { entryAfter } from "./index-entry.js";
import { groupOf } from "./log-ids.js";
import { loadLog, updateNoteInLog } from "./notes.js";
import { placesAfter } from "./pages.js";
import { lastDateIn, noteIn } from "./records.js";

const TITLE_NOTE = "title";

/** For a store that keeps no index. It loads each of the owner's logs, one at a time. */
export function scannedIndex(store: Store): ConversationIndex {
  return {
    async list(group, after, limit) {
      const logIds = await attempt("list the logs", () => store.list());
      const entries: IndexEntry[] = [];
      for (const logId of logIds.filter((it) => groupOf(it) === group)) {
        const log = await loadLog(store, logId);
        const entry = entryAfter(logId, log, noteIn(log, TITLE_NOTE));
        if (entry) entries.push(entry);
      }
      return placesAfter(entries, after).slice(0, limit);
    },

    async rename(logId, title) {
      const titleIfListed = (log: string[]) => (lastDateIn(log) === undefined ? undefined : title);
      return (await updateNoteInLog(store, logId, TITLE_NOTE, titleIfListed)) !== undefined;
    },
  };
}
