// The turns that the server has sent and that have not run yet. They are kept in a note, so they outlast a crash.

import { encodeMessages } from "../../bridge/foreign.js";
import { AgentContext } from "../../context.js";
import { AgentError } from "../../errors.js";
import { readNote, updateNote } from "../../stores/notes.js";
import type { Message, Part, Scope } from "../../types/messages.js";
import type { Store } from "../../types/store.js";

export const QUEUE_NOTE = "queue";
/** In characters. The whole queue is read after each run, and has to fit in one row of a Durable Object. */
const LONGEST_QUEUE = 500_000;

/** What a turn that the server starts gives the model, as `agent.run` takes it. */
export type ServerInput = string | Part[] | Message[];

export interface QueuedTurn {
  /** Its run has this as the id of its input, which tells after a crash that it has run. */
  id: string;
  input: ServerInput;
  scope?: Scope;
  key?: string;
  /** In milliseconds since 1970. */
  at?: number;
}

/** Throws `invalid_input` now for what would fail later, when nobody is there to hear it. */
export function toQueuedTurn(
  input: ServerInput,
  { scope, key, at }: { scope?: Scope; key?: string; at?: Date },
): QueuedTurn {
  if (key !== undefined) checkKey(key);
  if (at !== undefined && !(at instanceof Date && Number.isFinite(at.getTime()))) {
    throw new AgentError("invalid_input", "at must be a valid Date");
  }
  if (![scope ?? []].flat().every((label) => typeof label === "string" && label.trim() !== "")) {
    throw new AgentError("invalid_input", "scope must be a label, or an array of labels");
  }
  if (!input?.length)
    throw new AgentError("invalid_input", "input must be a text, parts or messages, and not empty");
  // This also turns a file's bytes into text.
  const plain = JSON.parse(encodeMessages(input, "input"));
  const isMessages = Array.isArray(plain) && plain.some((item) => Object(item).role !== undefined);
  const messages: Message[] = isMessages ? plain : [{ role: "user", content: plain }];
  new AgentContext(messages).$held().dispose();
  if (!messages.some(({ role }) => role === "user")) {
    throw new AgentError(
      "invalid_input",
      'input must have a message with the role "user", which the user is not shown',
    );
  }
  return { id: crypto.randomUUID(), input: plain, scope, key, at: at?.getTime() };
}

export function checkKey(key: unknown): string {
  if (typeof key === "string" && key !== "") return key;
  throw new AgentError("invalid_input", "key must be a string, and not empty");
}

export class TurnQueue {
  readonly #store: Store;
  readonly #logId: string;

  constructor(store: Store, logId: string) {
    this.#store = store;
    this.#logId = logId;
  }

  /** In the order in which they are to run. */
  async list(): Promise<QueuedTurn[]> {
    return parse(await readNote(this.#store, this.#logId, QUEUE_NOTE));
  }

  async nextDue(): Promise<QueuedTurn | undefined> {
    return (await this.list()).find(({ at = 0 }) => at <= Date.now());
  }

  async add(turn: QueuedTurn): Promise<void> {
    const { key, at = Date.now() } = turn;
    if (key !== undefined && (await readNote(this.#store, this.#logId, keyNote(key)))) return;
    await this.#change((turns) => {
      if (key !== undefined && turns.some((other) => other.key === key)) return turns;
      const later = turns.findIndex((other) => (other.at ?? 0) > at);
      turns.splice(later < 0 ? turns.length : later, 0, turn);
      if (JSON.stringify(turns).length <= LONGEST_QUEUE) return turns;
      const problem = `a conversation's queued turns cannot exceed ${LONGEST_QUEUE} characters: send files by URL`;
      throw new AgentError("limit_exceeded", problem);
    });
  }

  /** Uses up the turn's key, and gives whether no other turn had. Two calls of `add` can both miss a turn that ran. */
  async claimKey({ id, key }: QueuedTurn): Promise<boolean> {
    if (key === undefined) return true;
    return (await updateNote(this.#store, this.#logId, keyNote(key), (holder) => holder ?? id)) === id;
  }

  /** Gives whether there was such a turn. One that has begun to run is left to run. */
  async cancel(key: string): Promise<boolean> {
    if (await readNote(this.#store, this.#logId, keyNote(key))) return false;
    return this.remove((turn) => turn.key === key);
  }

  /** Gives whether there was such a turn. */
  async remove(isMeant: (turn: QueuedTurn) => boolean): Promise<boolean> {
    let isFound = false;
    await this.#change((turns) => {
      isFound = turns.some(isMeant);
      return turns.filter((turn) => !isMeant(turn));
    });
    return isFound;
  }

  async #change(change: (turns: QueuedTurn[]) => QueuedTurn[]): Promise<void> {
    await updateNote(this.#store, this.#logId, QUEUE_NOTE, (text) => {
      const turns = change(parse(text));
      return turns.length > 0 ? JSON.stringify(turns) : undefined;
    });
  }
}

function parse(text: string | undefined): QueuedTurn[] {
  return JSON.parse(text ?? "[]");
}

function keyNote(key: string): string {
  return `sent ${key}`;
}
