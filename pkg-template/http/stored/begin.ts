// Loads what a turn needs of the stored history, and starts its run.

import type { Agent } from "../../agent.js";
import type { ClientRequest } from "../../chat/protocol.js";
import { needsWholeHistory } from "../../chat/store-needs.js";
import { headOf, type Outline, readOutline } from "../../chat/transcript.js";
import { askQuestion, continueTurn, questionToAsk, type Turn } from "../../chat/turn.js";
import type { AgentContext } from "../../context.js";
import type { RunOptions } from "../../types/options.js";
import type { StartedTurn } from "../live-turns.js";
import type { Loaded, LoadOptions, StoredHistory } from "./history.js";
import { findAsked, noteQuestions } from "./questions.js";
import type { QueuedTurn, TurnQueue } from "./queue.js";
import { sizeOf } from "./reservation.js";

/** It holds the history that it has loaded until `close`, whether or not a run came of it. */
export class TurnStarter {
  readonly #history: StoredHistory;
  readonly #agent: Agent;
  readonly #options: RunOptions;
  readonly #onStored: LoadOptions["onStored"];
  #loaded: Loaded | undefined;

  constructor(history: StoredHistory, agent: Agent, options: RunOptions, onStored: () => void) {
    this.#history = history;
    this.#agent = agent;
    this.#options = options;
    this.#onStored = onStored;
  }

  async answer(request: ClientRequest): Promise<StartedTurn> {
    const inputSize = sizeOf(request.question?.isLatest ? request.question.content : [...request.results]);
    let outline = await this.#load({ inputSize });
    const id = request.question?.id;
    const asked = id === undefined ? undefined : await findAsked(this.#history, outline, id);
    const question = questionToAsk(outline, request, asked);
    if (!question) {
      return this.#start((context, options) => continueTurn(this.#agent, context, outline, request, options));
    }
    if (asked) outline = await this.#load({ inputSize, head: asked.before });
    if (id !== undefined) await noteQuestions(this.#history, outline, id);
    return this.#start((context, options) => askQuestion(this.#agent, context, question, options));
  }

  /** Gives `undefined` unless the last run was interrupted. */
  async resume(): Promise<StartedTurn | undefined> {
    const { isInterrupted, used } = await this.#load({});
    if (!isInterrupted) return undefined;
    return this.#start((context, options) => {
      return { run: this.#agent.resume(context, options), resumed: [], usedBefore: used };
    });
  }

  /** Gives `"done"` for a turn that is not to run, since it has run, or was cancelled or deleted. */
  async runQueued(turn: QueuedTurn, queue: TurnQueue): Promise<StartedTurn | "done" | "waits"> {
    if (!(await queue.claimKey(turn))) return "done";
    // In a store that is not built in, the claim is a record.
    await this.#history.refresh();
    const outline = await this.#load({ inputSize: sizeOf(turn.input) });
    if (holdsUpQueue(outline, this.#history)) return "waits";
    // Asked after the history is read, so that a deletion either shows here or refuses the run's first write.
    const isQueued = (await queue.list()).some(({ id }) => id === turn.id);
    if (!isQueued || (await findAsked(this.#history, outline, turn.id))) return "done";
    await noteQuestions(this.#history, outline, turn.id);
    return this.#start((context, options) => {
      const named = { ...options, context, $inputId: turn.id, $isFromServer: true };
      return { run: this.#agent.run(turn.input, named) };
    });
  }

  close(): void {
    this.#loaded?.close();
  }

  async #load(options: Pick<LoadOptions, "head" | "inputSize">): Promise<Outline> {
    this.close();
    const extent = needsWholeHistory(this.#agent, this.#options) ? "whole" : "run";
    this.#loaded = await this.#history.load({ ...options, extent, onStored: this.#onStored });
    return readOutline(this.#loaded.context);
  }

  #start(begin: (context: AgentContext, options: RunOptions) => Turn): StartedTurn {
    const { context, reservation } = this.#loaded as Loaded;
    const startHead = headOf(context);
    const options = { ...this.#options, $isShortOfMemory: reservation.isLarge };
    return { ...begin(context, options), context, startHead };
  }
}

/** New input ends the last run. Without a lock, one that looks interrupted may be live in another process. */
export function holdsUpQueue(
  { pending, isUnfinished, isInterrupted }: Outline,
  { store }: StoredHistory,
): boolean {
  return pending.length > 0 || (isUnfinished && !(isInterrupted && store.lock));
}
