export { type RecordingFetch, recordFetch } from "./record-fetch.js";
export type { Recording } from "./recording.js";
export { replayFetch } from "./replay-fetch.js";
export { type TestModel, type TestReply, testModel } from "./test-model.js";
