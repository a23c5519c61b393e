// What the library's own endpoints use of the stores. The package does not export it.

export { extrasOf } from "../node_modules/agentfold/pkg/bridge/store-extras.js";
export { wasDeleted } from "../node_modules/agentfold/pkg/stores/deletion.js";
export { lockOf } from "../node_modules/agentfold/pkg/stores/local-locks.js";
export { readNote, updateNote } from "../node_modules/agentfold/pkg/stores/notes.js";
