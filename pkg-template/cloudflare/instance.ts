// One conversation as a Durable Object.
//
// An alarm is set before a run stores anything, and set again for as long as the run lives. So an alarm that finds
// no run here finds one that has ended, or one that an eviction cut short. While nothing runs, the alarm is set for
// the next queued turn.

import { checkAgent } from "../chat/check-agent.js";
import type { Disclosure, Failure } from "../chat/protocol.js";
import { AgentError } from "../errors.js";
import { type OnError, publicFailure, report } from "../http/failures.js";
import { LiveTurns, stopTurns } from "../http/live-turns.js";
import { chooseProtocol, type FromEnv, fromEnv, type OwnerOptions, type Seed } from "../http/options.js";
import { type Prepared, toRunOptions } from "../http/prepare.js";
import { reply } from "../http/reply.js";
import { noContent, renamed } from "../http/responses.js";
import { streamChanges } from "../http/stored/changes.js";
import { Conversation } from "../http/stored/conversation.js";
import { StoredHistory } from "../http/stored/history.js";
import type { QueuedTurn } from "../http/stored/queue.js";
import { rejoin } from "../http/stored/rejoin.js";
import { seedIfNew } from "../http/stored/seed.js";
import { type Format, show } from "../http/stored/show.js";
import { stopBeforeDeleting } from "../http/stored/stop.js";
import { SerialQueue } from "../serial-queue.js";
import { conversations } from "../stores/conversations.js";
import { durableObjectStore } from "../stores/durable-object.js";
import type { Scope } from "../types/messages.js";
import type { Store } from "../types/store.js";
import type { ConversationEnvelope } from "./envelope.js";
import { ListReporter } from "./list.js";
import { FAILURE_KEY, ID_KEY, LOG_ID, type ObjectState, OWNER_KEY, STOPPED_KEY } from "./state.js";

/** A queued turn that could not be started is tried again after this many times `alarmMs`. */
const ALARMS_PER_RETRY = 6;
/** An alarm that is centuries away is refused. */
const LONGEST_WAIT_MS = 365 * 24 * 60 * 60 * 1000;

interface ObjectSetup<Env> {
  agent: FromEnv<unknown, Env>;
  deps: ((owner: string, env: Env) => unknown) | undefined;
  options: OwnerOptions<Env> | undefined;
  seed: Seed<Env> | undefined;
  manage: boolean;
  alarmMs: number;
  disclosure: Disclosure;
  onError: OnError | undefined;
}

export class ConversationInstance<Env> {
  readonly #setup: ObjectSetup<Env>;
  readonly #state: ObjectState;
  readonly #env: Env;
  readonly #store: Store;
  readonly #live = new LiveTurns(true);
  readonly #list: ListReporter;
  /** The stops and deletions that are under way. */
  readonly #stopping = new SerialQueue();

  constructor(setup: ObjectSetup<Env>, state: ObjectState, env: Env) {
    this.#setup = setup;
    this.#state = state;
    this.#env = env;
    this.#store = durableObjectStore(state.storage);
    this.#list = new ListReporter(state, env, setup.manage);
  }

  async respond(request: Request, envelope: ConversationEnvelope): Promise<Response> {
    const { disclosure, onError } = this.#setup;
    const format = { protocol: chooseProtocol(envelope.protocol), disclosure };
    const history = new StoredHistory(this.#store, LOG_ID);
    this.#list.isManaged ||= envelope.isManaged === true;
    switch (envelope.action) {
      case "run":
        return this.#answer(history, await request.json(), envelope, format);
      case "show": {
        await this.#seed(history, envelope);
        await this.#listIfUnlisted(envelope);
        const failure = await this.#state.storage.get<Failure | null>(FAILURE_KEY);
        return show(history, format, envelope, failure ?? undefined);
      }
      case "rejoin": {
        // The client need not wait for the alarm.
        if (!this.#isBusy) await this.#resumeIfInterrupted();
        if (!this.#isBusy) await this.#runQueued();
        const client = { ...format, conversationId: envelope.id ?? "", signal: request.signal, onError };
        return rejoin(history, () => this.#live.of(LOG_ID), client);
      }
      case "changes":
        return streamChanges(history, onError);
      case "stop":
        return this.#whileStopping(() => this.#stop(history));
      case "delete":
        return this.#whileStopping(() => this.#delete(history, envelope));
      case "rename": {
        await this.#seed(history, envelope);
        const isFound = await conversations(this.#store).rename(LOG_ID, envelope.title);
        await this.#updateList(envelope);
        return renamed(isFound);
      }
      case "send":
        return this.#send(history, await request.json(), envelope);
      case "cancel":
        return Response.json(await this.#conversation().queue.cancel(envelope.key));
    }
  }

  /** A throw has the platform call it again, a bounded number of times. */
  async alarm(): Promise<void> {
    if (this.#isBusy) return this.#setAlarm();
    try {
      await this.#resumeIfInterrupted();
    } catch (error) {
      await this.#setAlarmForQueue(Date.now(), false);
      throw error;
    }
    if (this.#isBusy) return;
    const lookedAt = Date.now();
    await this.#setAlarmForQueue(lookedAt, await this.#runQueued());
    await this.#updateList();
  }

  get #isBusy(): boolean {
    return this.#live.of(LOG_ID).length > 0;
  }

  async #answer(history: StoredHistory, body: unknown, envelope: ConversationEnvelope, format: Format) {
    const asked = format.protocol.read(body);
    await this.#beginWriting(history, envelope);
    const turn = await this.#conversation(envelope.scope).answer(history, asked);
    const keepAlive = (ended: Promise<unknown>) => this.#state.waitUntil(ended);
    return reply(turn, asked, { ...format, onError: this.#setup.onError, keepAlive });
  }

  async #send(history: StoredHistory, turn: QueuedTurn, envelope: ConversationEnvelope): Promise<Response> {
    await this.#beginWriting(history, envelope);
    await this.#conversation().queue.add(turn);
    // The alarm starts it, so that the sender does not wait, and a cut run is continued first.
    if (!this.#isBusy) await this.#state.storage.setAlarm(Date.now());
    return noContent();
  }

  async #beginWriting(history: StoredHistory, envelope: ConversationEnvelope): Promise<void> {
    // A message that follows a stop closely is neither stopped with it nor refused as busy.
    await this.#stopping.settled;
    const { storage } = this.#state;
    const { owner, id } = envelope;
    await Promise.all([storage.put(OWNER_KEY, owner), id && storage.put(ID_KEY, id), this.#setAlarm()]);
    await this.#seed(history, envelope);
  }

  async #whileStopping(stop: () => Promise<void>): Promise<Response> {
    await this.#stopping.add(stop);
    return noContent();
  }

  /** Resolves once the run's end is stored. */
  async #stop(history: StoredHistory): Promise<void> {
    const { storage } = this.#state;
    await stopTurns(this.#live.of(LOG_ID));
    if (await history.read({ extent: 1 }, ({ context }) => context.interrupted))
      await storage.put(STOPPED_KEY, true);
    const hasQueue = (await this.#conversation().queue.list()).length > 0;
    if (!hasQueue && !this.#isBusy) await storage.deleteAlarm();
  }

  async #delete(history: StoredHistory, envelope: ConversationEnvelope): Promise<void> {
    await stopBeforeDeleting(history, this.#live.of(LOG_ID));
    await conversations(this.#store).delete(LOG_ID);
    await this.#keepFailure(undefined);
    await this.#updateList(envelope);
  }

  async #resumeIfInterrupted(): Promise<void> {
    if (await this.#state.storage.get(STOPPED_KEY)) return;
    try {
      await this.#conversation().resume();
    } catch (error) {
      // A request has continued it meanwhile.
      if ((error as AgentError)?.code === "context_busy") return;
      await this.#reportAndKeepFailure(error);
      throw error;
    }
  }

  /** Gives `false` if a turn was due and could not be started. */
  async #runQueued(): Promise<boolean> {
    try {
      await this.#conversation().runQueued();
      return true;
    } catch (error) {
      await this.#reportAndKeepFailure(error);
      return false;
    }
  }

  /** `scope` is that of the request, if there is one. */
  #conversation(scope?: Scope): Conversation {
    return new Conversation({
      store: this.#store,
      logId: LOG_ID,
      live: this.#live,
      isStoreShared: false,
      onError: this.#setup.onError,
      prepare: (queued) => this.#prepare(queued ? queued.scope : scope),
      keepAlive: (work) => this.#state.waitUntil(work),
      onBegin: () => this.#onBegin(),
      onEnd: (error) => this.#onEnd(error),
    });
  }

  async #prepare(scope: Scope | undefined): Promise<Prepared> {
    const { agent, deps, options } = this.#setup;
    const { storage } = this.#state;
    const owner = (await storage.get<string>(OWNER_KEY)) as string;
    const conversationId = (await storage.get<string>(ID_KEY)) ?? null;
    const chosen = checkAgent(await fromEnv(agent, this.#env));
    const facts = { deps: await deps?.(owner, this.#env), scope, conversationId };
    return { agent: chosen, options: toRunOptions(await options?.(owner, this.#env), facts) };
  }

  async #onBegin(): Promise<void> {
    const { storage } = this.#state;
    await Promise.all([this.#setAlarm(), this.#keepFailure(undefined)]);
    if (await storage.get(STOPPED_KEY)) await storage.put(STOPPED_KEY, false);
    const listed = this.#updateList().catch((error) => report(error, this.#setup.onError));
    // Only a new conversation's reply waits for the list, so that the client finds it there.
    if (!(await this.#list.isListed())) await listed;
  }

  /** Nobody may be listening by the time that a run fails, so its failure is kept for a GET. */
  async #onEnd(error: AgentError | undefined): Promise<void> {
    if (error) await this.#keepFailure(error);
    const next = await this.#nextScheduled(Date.now());
    if (next !== undefined && next < Date.now() + this.#setup.alarmMs)
      await this.#state.storage.setAlarm(next);
    await this.#updateList();
  }

  async #seed(history: StoredHistory, { owner, id }: ConversationEnvelope): Promise<void> {
    const { seed } = this.#setup;
    if (seed && id !== undefined) await seedIfNew(history, () => seed(owner, id, this.#env));
  }

  /** The objects of a namespace cannot be enumerated, so one from before `manage` is listed when it is next used. */
  async #listIfUnlisted(envelope: ConversationEnvelope): Promise<void> {
    if (await this.#list.isListed()) return;
    await this.#updateList(envelope).catch((error) => report(error, this.#setup.onError));
  }

  async #updateList(envelope?: ConversationEnvelope): Promise<void> {
    const { storage } = this.#state;
    const owner = envelope?.owner ?? (await storage.get<string>(OWNER_KEY));
    const id = envelope?.id ?? (await storage.get<string>(ID_KEY));
    if (owner !== undefined && id !== undefined) await this.#list.report(owner, id);
  }

  async #reportAndKeepFailure(error: unknown): Promise<void> {
    report(error, this.#setup.onError);
    await this.#keepFailure(error instanceof AgentError ? error : new AgentError("internal", ""));
  }

  #keepFailure(error: AgentError | undefined): Promise<void> {
    return this.#state.storage.put(FAILURE_KEY, error ? publicFailure(error) : null);
  }

  #setAlarm(): Promise<void> {
    return this.#state.storage.setAlarm(Date.now() + this.#setup.alarmMs);
  }

  /** A turn that is due and waits for an approval needs no alarm: the run that the approval continues starts it. */
  async #setAlarmForQueue(lookedAt: number, hasWorked: boolean): Promise<void> {
    const isRetried = !hasWorked && (await this.#conversation().queue.list()).length > 0;
    const retryAt = Date.now() + this.#setup.alarmMs * ALARMS_PER_RETRY;
    const time = isRetried ? retryAt : await this.#nextScheduled(lookedAt);
    if (time === undefined || this.#isBusy) return;
    await this.#state.storage.setAlarm(Math.min(time, Date.now() + LONGEST_WAIT_MS));
  }

  async #nextScheduled(after: number): Promise<number | undefined> {
    const turns = await this.#conversation().queue.list();
    return turns.find(({ at = 0 }) => at > after)?.at;
  }
}
