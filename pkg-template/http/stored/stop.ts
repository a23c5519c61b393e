// Stops a conversation's run, in this process or in another.
//
// Another process is asked through a note, which it looks at while it has a run. Only a built-in store can take a
// note during a run.

import { extrasOf } from "../../bridge/store-extras.js";
import { headOf } from "../../chat/transcript.js";
import { AgentError } from "../../errors.js";
import { pause } from "../../pause.js";
import { readNote, updateNote } from "../../stores/notes.js";
import { hasEntry, type LiveTurn, stopTurns } from "../live-turns.js";
import type { StoredHistory } from "./history.js";
import { TurnQueue } from "./queue.js";

const STOP_NOTE = "stop";
const LOOK_MS = 1000;
const PROBE_MS = 100;
const PATIENCE_MS = 10_000;

/** Resolves once the run's end is stored. Throws `context_busy` if the run cannot be reached. */
export async function stopRun(history: StoredHistory, live: LiveTurn[]): Promise<void> {
  const own = await inSameStore(history, live);
  const started = own.map((turn) => turn.started);
  await stopTurns(own);
  // The lock may be a queued turn's by now.
  if ((await Promise.all(started)).some(Boolean) || !(await history.isRunning())) return;

  const { store, logId } = history;
  const unreached = new AgentError("context_busy", "the run is in another process, and could not be stopped");
  if (!extrasOf(store)) throw unreached;
  await updateNote(store, logId, STOP_NOTE, () => crypto.randomUUID());
  // The process that stops takes the note away.
  const deadline = Date.now() + PATIENCE_MS;
  while ((await readNote(store, logId, STOP_NOTE)) && (await history.isRunning())) {
    if (Date.now() > deadline) throw unreached;
    await pause(PROBE_MS);
  }
}

/** A run that cannot be reached fails at its next write, so that is no reason to keep the conversation. */
export async function stopBeforeDeleting(history: StoredHistory, live: LiveTurn[]): Promise<void> {
  // Otherwise the end of this run would start the next queued turn.
  if (extrasOf(history.store)) await new TurnQueue(history.store, history.logId).remove(() => true);
  await stopRun(history, live).catch((error: AgentError) => {
    if (error.code !== "context_busy") throw error;
  });
}

/** Call it before the run begins, so that a stop which was meant for an earlier run is known as such. */
export async function listenForStop({ store, logId }: StoredHistory, turn: LiveTurn): Promise<void> {
  if (!extrasOf(store)) return;
  const earlier = await readNote(store, logId, STOP_NOTE);
  const timer = setInterval(async () => {
    // The run hears of a failing store at its own next write.
    const note = await readNote(store, logId, STOP_NOTE).catch(() => earlier);
    // The process that an earlier stop was meant for may take its note away only now.
    if (note === earlier || note === undefined) return;
    clearInterval(timer);
    await stopTurns([turn]);
    await updateNote(store, logId, STOP_NOTE, (text) => (text === note ? undefined : text)).catch(() => {});
  }, LOOK_MS);
  // In Node, this alone must not keep a process from ending.
  timer.unref?.();
  turn.ended.then(() => clearInterval(timer));
}

async function inSameStore(history: StoredHistory, live: LiveTurn[]): Promise<LiveTurn[]> {
  if (live.every(({ store }) => store === history.store)) return live;
  const head = await history.read({ extent: 1 }, ({ context }) => headOf(context));
  // A turn that has not started is not waited for.
  const started = await Promise.all(live.map((turn) => Promise.race([turn.started, undefined])));
  return live.filter((turn, index) => {
    const run = started[index];
    return turn.store === history.store || (run !== undefined && hasEntry(run, head));
  });
}
