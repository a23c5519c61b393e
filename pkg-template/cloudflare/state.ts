// The object's part of the layout that docs/reference/format.md describes.

import type { SqliteStorage } from "../stores/durable-object.js";

/** What is used of a `DurableObjectState`. */
export interface ObjectState {
  readonly id?: unknown;
  readonly storage: SqliteStorage & {
    get<Value>(key: string): Promise<Value | undefined>;
    put(key: string, value: unknown): Promise<void>;
    setAlarm(time: number): Promise<void>;
    deleteAlarm(): Promise<void>;
  };
  waitUntil(work: Promise<unknown>): void;
}

export const LOG_ID = "conversation";
export const OWNER_KEY = "agentfold:owner";
export const ID_KEY = "agentfold:id";
/** What the last run failed with, or `null`. */
export const FAILURE_KEY = "agentfold:failure";
/** Whether the run that an eviction cut was then stopped, so that no alarm continues it. */
export const STOPPED_KEY = "agentfold:stopped";
/** The entry that the owner's list was last given, as JSON. It is `null` once the conversation is deleted. */
export const LISTED_KEY = "agentfold:listed";
