// What the library's own endpoints use of the stores. The package does not export it.

import { extrasOf } from "../node_modules/agentfold/pkg/bridge/store-extras.js";

export { wasDeleted } from "../node_modules/agentfold/pkg/stores/deletion.js";
export { lockOf } from "../node_modules/agentfold/pkg/stores/local-locks.js";
export { readNote, updateNote } from "../node_modules/agentfold/pkg/stores/notes.js";
export { extrasOf };

/** Calls `onRecord` with each record that a built-in store hands out by position. */
export function watchReads(store, onRecord) {
  const extras = extrasOf(store);
  const { openLog } = extras;
  extras.openLog = async (id) => {
    const log = await openLog(id);
    async function at(position) {
      const record = await log.at(position);
      onRecord(record);
      return record;
    }
    return { length: log.length, at };
  };
}
