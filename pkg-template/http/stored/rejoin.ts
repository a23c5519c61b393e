// Streams a live run to a client that did not start it. Its reply is told from the beginning.

import { lastEvent, StoredEvents } from "../../chat/stored-events.js";
import { readTranscript, stepsOf, type Transcript, turnIn } from "../../chat/transcript.js";
import { pause } from "../../pause.js";
import type { AgentEvent } from "../../types/events.js";
import { type OnError, report } from "../failures.js";
import { hasEntry, type LiveTurn, type StartedTurn } from "../live-turns.js";
import { reply } from "../reply.js";
import { noContent } from "../responses.js";
import type { StoredHistory } from "./history.js";
import { type Format, readPage } from "./show.js";

const LOOK_MS = 200;
/** How many looks pass before a log that has not grown has its lock probed. */
const LOOKS_PER_PROBE = 10;
/** How many turns may have followed ours between two looks. */
const LATER_TURNS = 4;

interface Rejoining extends Format {
  conversationId: string;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
  onError?: OnError;
}

export async function rejoin(
  history: StoredHistory,
  live: () => LiveTurn[],
  client: Rejoining,
): Promise<Response> {
  const { protocol, disclosure, conversationId, signal, onError } = client;
  const allStarted = () => Promise.all(live().map((turn) => turn.started));
  // One that looks at the queue may add another.
  const started = await allStarted().then(allStarted);
  await history.refresh();
  const { transcript, head } = await readPage(history, client, protocol.turnsToRejoin);
  if (!transcript.isUnfinished || transcript.isInterrupted) return noContent();

  const asked = transcript.messages.map(({ role }) => role).lastIndexOf("user");
  const questionId = transcript.messages[asked]?.id;
  const left = new AbortController();
  const local = started.find((turn) => turn && hasEntry(turn, head));
  const events = local
    ? watchHere(history, local, questionId, left.signal)
    : followStore(history, questionId, left.signal);

  async function* safely(): AsyncGenerator<AgentEvent> {
    try {
      yield* events;
    } catch (error) {
      report(error, onError);
    }
    yield lastEvent({});
  }
  const run = { [Symbol.asyncIterator]: safely, abort: () => left.abort(), result: Promise.resolve() };
  const earlier = transcript.messages.slice(0, asked + 1);
  const writer = (send: (chunk: object) => void) =>
    protocol.rejoin(send, conversationId, earlier, disclosure);
  // The run's own failure is reported where it runs.
  return reply({ run }, { writer }, { protocol, disclosure, signal, onError: () => {}, keepAlive: () => {} });
}

/** What earlier runs wrote of the reply comes from the store, and the rest from the run itself. */
function watchHere(
  history: StoredHistory,
  { run, resumed, startHead }: StartedTurn,
  questionId: string | undefined,
  left: AbortSignal,
): AsyncIterable<AgentEvent> {
  // At once, since the run's context is freed when it ends.
  const watcher = run.watch()[Symbol.asyncIterator]();
  left.addEventListener("abort", () => watcher.return?.());

  async function* events(): AsyncGenerator<AgentEvent> {
    if (resumed) {
      const steps = stepsOf(turnIn(await readTurns(history, 1, startHead), questionId));
      for (const call of steps.at(-1)?.calls ?? []) {
        call.decision ??= resumed.find(({ id }) => id === call.id)?.decision;
      }
      yield* new StoredEvents().newEvents(steps);
    }
    yield* { [Symbol.asyncIterator]: () => watcher };
  }
  return events();
}

/** The run is in another process, so each step is told once it is stored. */
async function* followStore(
  history: StoredHistory,
  questionId: string | undefined,
  left: AbortSignal,
): AsyncGenerator<AgentEvent> {
  const told = new StoredEvents();
  while (!left.aborted) {
    let transcript = await readTurns(history, 1);
    if (!turnIn(transcript, questionId)) transcript = await readTurns(history, 1 + LATER_TURNS);
    const turn = turnIn(transcript, questionId);
    // It was deleted or edited.
    if (!turn) return yield lastEvent({ ending: { status: "aborted" } });
    yield* told.newEvents(stepsOf(turn));

    const last = turn.at(-1) ?? {};
    if (last !== transcript.messages.at(-1)) return yield lastEvent(last);
    if (transcript.isInterrupted) return;
    if (!transcript.isUnfinished) return yield lastEvent(last, transcript.pending);
    await waitForGrowth(history, left);
  }
}

async function waitForGrowth(history: StoredHistory, left: AbortSignal): Promise<void> {
  const length = await history.length();
  for (let looks = 0; looks < LOOKS_PER_PROBE; looks++) {
    await pause(LOOK_MS, left);
    if (left.aborted || (await history.refresh()) !== length) return;
  }
}

function readTurns(history: StoredHistory, turns: number, head?: string): Promise<Transcript> {
  return history.read({ extent: turns, head }, ({ context }) => readTranscript(context));
}
