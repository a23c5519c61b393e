// A conversation whose history the server keeps: what starts its runs, and what follows each of them.

import type { ClientRequest } from "../../chat/protocol.js";
import { readOutline } from "../../chat/transcript.js";
import type { AgentError } from "../../errors.js";
import type { Store } from "../../types/store.js";
import { hasStatus, type OnError, report } from "../failures.js";
import { deferred, type LiveTurn, type LiveTurns, type StartedTurn } from "../live-turns.js";
import type { Prepared } from "../prepare.js";
import type { ServedTurn } from "../reply.js";
import { holdsUpQueue, TurnStarter } from "./begin.js";
import { StoredHistory } from "./history.js";
import { QUEUE_NOTE, type QueuedTurn, TurnQueue } from "./queue.js";
import { listenForStop } from "./stop.js";

/** How often a queued turn is tried while the lock is taken by those who only probe it. */
const ATTEMPTS_WHEN_BUSY = 5;

/** What a handler or a Durable Object provides. */
interface ConversationHost {
  store: Store;
  logId: string;
  live: LiveTurns;
  /** Whether another process can reach the store, and so ask for a stop. */
  isStoreShared: boolean;
  onError?: OnError;
  /** Is asked for each run. `queued` is the turn that the server sent, if the run is for one. */
  prepare(queued?: QueuedTurn): Promise<Prepared>;
  keepAlive(work: Promise<unknown>): void;
  /** These two are called for each run that is not refused at its start. */
  onBegin?(): Promise<void>;
  onEnd?(error: AgentError | undefined): Promise<void>;
  onDequeued?(queued: QueuedTurn): void;
}

type Begin = (starter: TurnStarter) => Promise<StartedTurn | undefined>;

export class Conversation {
  readonly queue: TurnQueue;
  readonly #host: ConversationHost;

  constructor(host: ConversationHost) {
    this.#host = host;
    this.queue = new TurnQueue(host.store, host.logId);
  }

  /** `history` is the request's own, and may have been read already. */
  async answer(history: StoredHistory, request: ClientRequest): Promise<ServedTurn> {
    return (await this.#run(history, (starter) => starter.answer(request))) as ServedTurn;
  }

  /** Continues a run that a crash interrupted, if there is one. Resolves once it has begun. */
  async resume(): Promise<void> {
    const history = this.#newHistory();
    if (!(await history.read({ extent: 1 }, ({ context }) => context.interrupted))) return;
    const turn = await this.#run(history, (starter) => starter.resume());
    const refusal = turn && (await this.#runUnseen(turn));
    if (refusal) throw refusal;
  }

  /** Starts the first queued turn that can run. Resolves once it has begun, and its end starts the next. */
  async runQueued(): Promise<void> {
    // So a client that rejoins now waits to see whether a run comes of this.
    const looking = this.#host.live.add(this.#host.logId, this.#host.store);
    await this.#startFirstDue().finally(looking.end);
  }

  async #startFirstDue(): Promise<void> {
    let attempts = 0;
    for (let queued = await this.queue.nextDue(); queued; queued = await this.queue.nextDue()) {
      const outcome = await this.#tryQueued(queued);
      if (outcome === "begun" || outcome === "waits") return;
      if (outcome === "done") await this.#dequeue(queued);
      // Whoever runs the conversation looks at the queue afterwards.
      else if (++attempts === ATTEMPTS_WHEN_BUSY || (await this.#newHistory().isRunning())) return;
    }
  }

  async #tryQueued(queued: QueuedTurn): Promise<"begun" | "waits" | "done" | "busy"> {
    const history = this.#newHistory();
    // This spares asking the server's own code for a run that cannot start.
    const outline = await history.read({ extent: 1 }, ({ context }) => readOutline(context));
    if (holdsUpQueue(outline, history)) return "waits";

    let notStarted: "done" | "waits" = "done";
    const begin: Begin = async (starter) => {
      const started = await starter.runQueued(queued, this.queue);
      if (typeof started !== "string") return started;
      notStarted = started;
    };
    const turn = await this.#run(history, begin, queued);
    if (!turn) return notStarted;
    const refusal = await this.#runUnseen(turn);
    if (!refusal) return "begun";
    if (refusal.code === "context_busy") return "busy";
    if (refusal.code !== "invalid_input") throw refusal;
    // It would be refused every time, and hold up the turns behind it.
    report(refusal, this.#host.onError);
    return "done";
  }

  async #run(history: StoredHistory, begin: Begin, queued?: QueuedTurn): Promise<ServedTurn | undefined> {
    const host = this.#host;
    const live = host.live.add(host.logId, host.store);
    const claim = deferred<void>();
    let starter: TurnStarter | undefined;
    let turn: StartedTurn | undefined;
    try {
      if (host.isStoreShared) await listenForStop(history, live);
      const { agent, options } = await host.prepare(queued);
      starter = new TurnStarter(history, agent, { ...options, signal: live.stopper.signal }, claim.resolve);
      turn = await begin(starter);
    } finally {
      if (!turn) {
        starter?.close();
        live.end();
      }
    }
    return turn && this.#follow(turn, { history, starter, live, claimed: claim.promise, queued });
  }

  #follow(turn: StartedTurn, { history, starter, live, claimed, queued }: Following): ServedTurn {
    const host = this.#host;
    const reportError = (error: unknown) => report(error, host.onError);
    const failure = turn.run.result.then(
      () => undefined,
      (error: AgentError) => error,
    );
    let hasStored = false;
    claimed.then(() => {
      hasStored = true;
      live.start(turn);
    });
    const refusal = Promise.race([claimed, failure]).then(async (error) => {
      if (error && hasStatus(error)) return error;
      await host.onBegin?.().catch(reportError);
    });

    const settle = async () => {
      const [refused, error] = await Promise.all([refusal, failure]);
      starter.close();
      if (!refused) await host.onEnd?.(error).catch(reportError);
      live.end();
    };
    const settled = settle();
    const goOn = async () => {
      await settled;
      if (await refusal) return;
      // A turn that was stopped before it stored anything is still to run.
      if (queued && (hasStored || (await failure))) await this.#dequeue(queued);
      if (history.mayContain(`"${QUEUE_NOTE}"`)) await this.runQueued();
    };
    host.keepAlive(goOn().catch(reportError));
    return { ...turn, refusal, settled };
  }

  /** For a run that no client asked for. Gives the error that refused it at its start, if one did. */
  async #runUnseen({ run, refusal }: ServedTurn): Promise<AgentError | undefined> {
    const refused = await refusal;
    if (refused) return refused;
    const discardEvents = async () => {
      for await (const _ of run);
    };
    discardEvents().catch((error) => report(error, this.#host.onError));
  }

  async #dequeue(queued: QueuedTurn): Promise<void> {
    await this.queue.remove(({ id }) => id === queued.id);
    this.#host.onDequeued?.(queued);
  }

  #newHistory(): StoredHistory {
    return new StoredHistory(this.#host.store, this.#host.logId);
  }
}

interface Following {
  history: StoredHistory;
  starter: TurnStarter;
  live: LiveTurn;
  /** Resolves at the run's first write. */
  claimed: Promise<void>;
  queued: QueuedTurn | undefined;
}
