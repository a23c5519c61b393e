// Loads as much of a stored conversation as one request needs.

import { core, enter, isAlive } from "../../bridge/core.js";
import { HeldContext } from "../../bridge/held-context.js";
import { mayUseAdapter } from "../../bridge/models.js";
import { StoreLink } from "../../bridge/store.js";
import { extrasOf, type OpenLog } from "../../bridge/store-extras.js";
import { AgentContext } from "../../context.js";
import { lockOf } from "../../stores/local-locks.js";
import { plainLog } from "../../stores/open-log.js";
import { mayHaveMadeFiles } from "../../stores/records.js";
import type { Store } from "../../types/store.js";
import { Reservation } from "./reservation.js";

// How many times over a byte is held at the peak, as measured with photographs.
const COPIES_OF_HISTORY = 4;
/** As measured with images that a model made. */
const COPIES_WITH_MADE_FILES = 5;
/** An adapter's request is also in the core as one text, and in JavaScript as that text and as objects. */
const COPIES_WITH_ADAPTER = 8;
const COPIES_OF_PAGE = 5;
const COPIES_OF_INPUT = 6;

/** More than any page has. */
const MOST_TURNS = 2 ** 30;

export interface LoadOptions {
  /** `"run"` is what a run needs, and `"whole"` is every record. A number is a page of that many turns. */
  extent: "run" | "whole" | number;
  /** The entry that it ends at. Default: the head. */
  head?: string;
  /** The length of the input that a run will add. */
  inputSize?: number;
  /** Called after each write of a run on it. */
  onStored?(): void;
}

export interface Loaded {
  context: AgentContext;
  /** Roughly, in bytes. */
  size: number;
  reservation: Reservation;
  /** Frees it now, since a busy server cannot wait for a finalizer. */
  close(): void;
}

/** It reads the log as that was at its first read, until `refresh` is called. */
export class StoredHistory {
  readonly store: Store;
  readonly logId: string;
  #log: Promise<OpenLog> | undefined;
  /** A store that is not built in gives only whole logs. */
  #records: string[] | undefined;

  constructor(store: Store, logId: string) {
    this.store = store;
    this.logId = logId;
  }

  /** Forgets what was read, and gives the log's length now. */
  refresh(): Promise<number> {
    this.#log = undefined;
    return this.length();
  }

  async length(): Promise<number> {
    return (await this.#openLog()).length;
  }

  /** Whether a record may hold `text`. It is `false` only where that is known without another read. */
  mayContain(text: string): boolean {
    return this.#records?.some((record) => record.includes(text)) ?? true;
  }

  isRunning(): Promise<boolean> {
    return this.#link().isRunning();
  }

  /** `read` must not keep the context. */
  async read<Facts>(options: LoadOptions, read: (loaded: Loaded) => Facts): Promise<Facts> {
    const loaded = await this.load(options);
    try {
      return read(loaded);
    } finally {
      loaded.close();
    }
  }

  /** At the head, it also finds out whether an unfinished run is live. */
  async load(options: LoadOptions): Promise<Loaded> {
    const loaded = await this.#load(options);
    if (options.head !== undefined || !loaded.context.interrupted) return loaded;
    try {
      if (await this.isRunning()) loaded.context.$markRunning();
      // The run may have ended, and freed its lock, since the log was read.
      else if ((await this.length()) !== (await this.refresh())) {
        loaded.close();
        return await this.load(options);
      }
      return loaded;
    } catch (error) {
      loaded.close();
      throw error;
    }
  }

  async #load({ extent, head, inputSize = 0, onStored }: LoadOptions): Promise<Loaded> {
    const log = await this.#openLog();
    const reservation = new Reservation();
    const copiesInRun = mayUseAdapter() ? COPIES_WITH_ADAPTER : COPIES_OF_HISTORY;
    let copies = typeof extent === "number" ? COPIES_OF_PAGE : copiesInRun;
    let size = 0;
    const onGrowth: OnGrowth = (bytes, record = "") => {
      size = bytes;
      if (mayHaveMadeFiles(record)) copies = Math.max(copies, COPIES_WITH_MADE_FILES);
      // An input that would not fit as history would have every later message refused.
      reservation.resize(copies * size + Math.max(COPIES_OF_INPUT, copies) * inputSize);
    };
    try {
      onGrowth(0);
      const turns = typeof extent === "number" ? Math.min(extent, MOST_TURNS) : 0;
      const held = await (extent === "whole"
        ? loadWhole(log, head, onGrowth)
        : loadExcerpt(log, turns, head, onGrowth));
      const close = () => {
        held.dispose();
        reservation.release();
      };
      return { context: AgentContext.$holding(held, this.#link(onStored)), size, reservation, close };
    } catch (error) {
      reservation.release();
      throw error;
    }
  }

  #link(onStored?: () => void): StoreLink {
    const record = async (position: number) => {
      if (position >= (await this.length())) await this.refresh();
      return (await this.#openLog()).at(position);
    };
    return new StoreLink(this.store, this.logId, { localLock: lockOf(this.store), onStored, record });
  }

  #openLog(): Promise<OpenLog> {
    this.#log ??= extrasOf(this.store)?.openLog(this.logId) ?? this.#loadRecords();
    return this.#log;
  }

  async #loadRecords(): Promise<OpenLog> {
    const records = await this.#link().load();
    this.#records = records;
    return plainLog(records.length, async (position) => records[position] as string);
  }
}

/** Is told the size so far before a record enters the core, and may refuse it by throwing. */
type OnGrowth = (bytes: number, record?: string) => void;

async function loadExcerpt(
  log: OpenLog,
  turns: number,
  head: string | undefined,
  onGrowth: OnGrowth,
): Promise<HeldContext> {
  const instance = core();
  const reader = enter(instance, () => new instance.CoreExcerpt(log.length, turns, head));
  const nextPosition = () => enter(instance, () => reader.nextPosition());
  try {
    let size = 0;
    for (let position = nextPosition(); position >= 0; position = nextPosition()) {
      const record = await log.at(position);
      onGrowth(size + record.length, record);
      size = enter(instance, () => reader.add(record));
    }
    onGrowth(size);
    return enter(instance, () => HeldContext.holding(reader.finish(), instance));
  } finally {
    if (isAlive(instance)) reader.free();
  }
}

async function loadWhole(log: OpenLog, head: string | undefined, onGrowth: OnGrowth): Promise<HeldContext> {
  const records: string[] = [];
  let size = 0;
  while (records.length < log.length) {
    const record = await log.at(log.length - 1 - records.length);
    size += record.length;
    onGrowth(size, record);
    records.push(record);
  }
  const held = new HeldContext();
  try {
    held.use((context) => {
      while (records.length > 0) context.loadRecord(records.pop() as string);
      if (head !== undefined) context.restore(head);
    });
    return held;
  } catch (error) {
    held.dispose();
    throw error;
  }
}
