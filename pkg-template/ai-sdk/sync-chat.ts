// Keeps the AI SDK's `Chat` the same as its conversation at an endpoint.

import type { Failure } from "../chat/protocol.js";
import { AgentError } from "../errors.js";
import { pause } from "../pause.js";
import { endsUnsent, hasGoneOn, mergeLatest, type SyncedMessage } from "./merge-messages.js";

/** After a change, so many of the last messages are fetched. */
const LATEST_MESSAGES = 10;
const BUSY_MS = 100;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;

/** What is used of a `Chat`. */
interface SyncedChat {
  readonly id: string;
  readonly status: string;
  readonly error: Error | undefined;
  messages: SyncedMessage[];
  clearError(): void;
  resumeStream(): Promise<void>;
}

/** The options of `syncChat`. */
export interface SyncOptions {
  /** The endpoint's address. Default: `"/api/chat"`. */
  api?: string;
  /** Sends each request. Pass your own function to add headers or credentials. Default: the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Loads only this many messages at first, and as many again for each `loadEarlier`. Default: all. */
  limit?: number;
  /** Called each time that messages have been loaded. `error` is the last run's, if a Durable Object kept it. */
  onLoad?(state: {
    status: "idle" | "running" | "paused" | "interrupted";
    hasEarlier: boolean;
    error?: Failure;
  }): void;
  /** Receives each failed request, which is then tried again. Default: `console.error`. */
  onError?(error: unknown): void;
}

/** What `syncChat` returns. */
export interface ChatSync {
  /** Adds the page of messages above those that the chat has. */
  loadEarlier(): Promise<void>;
  /** Ends the syncing. It does not stop a run. */
  close(): void;
}

type History = Omit<Parameters<NonNullable<SyncOptions["onLoad"]>>[0], "hasEarlier"> & {
  messages: SyncedMessage[];
  before?: string;
};

/**
 * Loads a conversation from an endpoint into a `Chat` of the AI SDK, and keeps it up to date. It rejoins a live reply,
 * and shows the turns that another device or the server starts. If a request of the chat fails, a message that was not
 * sent stays, a decision that was not sent is asked for again, and a reply that was cut off is completed.
 */
export function syncChat(chat: SyncedChat, options?: SyncOptions): ChatSync {
  if (typeof chat?.resumeStream !== "function" || "setMessages" in chat) {
    throw new AgentError("invalid_config", "syncChat takes a Chat, which you also pass to useChat({ chat })");
  }
  const sync = new Sync(chat, { ...options });
  sync.listen();
  sync.watchForFailures();
  return { loadEarlier: () => sync.loadEarlier(), close: () => sync.close() };
}

class Sync {
  readonly #chat: SyncedChat;
  readonly #options: SyncOptions;
  readonly #closed = new AbortController();
  #state: History | undefined;
  #isBehind = false;
  #isCatchingUp = false;

  constructor(chat: SyncedChat, options: SyncOptions) {
    this.#chat = chat;
    this.#options = options;
  }

  close(): void {
    this.#closed.abort();
  }

  /** The endpoint ends each stream after a while, and tells of a change as soon as the next one opens. */
  async listen(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      await this.#untilItWorks(() => this.#readChanges());
      await pause(FIRST_RETRY_MS, this.#closed.signal);
    }
  }

  /** A failed request may change nothing at the endpoint, and a `Chat` has no public way to be listened to. */
  async watchForFailures(): Promise<void> {
    const { signal } = this.#closed;
    let seen: Error | undefined;
    let waitMs = FIRST_RETRY_MS;
    while (!signal.aborted) {
      const { error } = this.#chat;
      const isNew = error !== undefined && error !== seen;
      seen = error;
      if (isNew) this.#catchUp();
      // Catching up can itself fail the chat, when it rejoins.
      waitMs = isNew ? Math.min(2 * waitMs, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
      await pause(waitMs, signal);
    }
  }

  async loadEarlier(): Promise<void> {
    const cursor = this.#state?.before;
    if (!cursor) return;
    const { messages, before } = await this.#fetchHistory(this.#options.limit, cursor);
    if (this.#state?.before !== cursor) return;
    this.#chat.messages = [...messages, ...this.#chat.messages];
    this.#tell({ ...this.#state, before });
  }

  async #readChanges(): Promise<void> {
    // A browser allows few connections to one host, and a Durable Object is billed for as long as it has one.
    if (isHidden() && this.#state) return;
    const response = await this.#get(`/${encodeURIComponent(this.#chat.id)}/changes`, {});
    const reader = (response.body as ReadableStream<Uint8Array>).getReader();
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        // All else that comes is the comments that keep the connection open.
        if (/[^:\n]/.test(new TextDecoder().decode(read.value))) this.#catchUp();
        if (isHidden() || this.#closed.signal.aborted) return;
      }
    } finally {
      reader.cancel().catch(() => {});
    }
  }

  async #catchUp(): Promise<void> {
    this.#isBehind = true;
    if (this.#isCatchingUp) return;
    this.#isCatchingUp = true;
    while (this.#isBehind && !this.#closed.signal.aborted) {
      if (this.#isChatBusy) await pause(BUSY_MS, this.#closed.signal);
      else await this.#untilItWorks(() => this.#loadLatest());
    }
    this.#isCatchingUp = false;
  }

  async #loadLatest(): Promise<void> {
    const chat = this.#chat;
    const shown = chat.messages;
    this.#isBehind = false;
    let latest = await this.#fetchHistory(this.#state ? LATEST_MESSAGES : this.#options.limit);
    const isJoined = this.#state !== undefined && shown.some(({ id }) => id === latest.messages[0]?.id);
    const coversShown = latest.messages.some(({ id }) => id === shown[0]?.id);
    if (this.#state && latest.before && !isJoined && !coversShown)
      latest = await this.#fetchHistory(this.#options.limit);
    if (this.#isChatBusy || chat.messages !== shown || this.#closed.signal.aborted) {
      this.#isBehind = true;
      return;
    }

    const keepsEarlier = isJoined && latest.before !== undefined;
    const hasFailed = chat.status === "error";
    const isAtWork = latest.status === "running" || latest.status === "interrupted";
    chat.messages = mergeLatest(shown, latest.messages, { keepsEarlier, hasFailed });
    if (hasFailed && !isAtWork && !latest.error && hasGoneOn(shown, latest.messages)) chat.clearError();
    this.#tell({ ...latest, before: keepsEarlier ? this.#state?.before : latest.before });
    // Rejoining would clear the error, and the unsent message would then vanish with no sign.
    if (hasFailed && endsUnsent(shown, latest.messages)) return;
    // A Durable Object continues an interrupted run as soon as a client rejoins it.
    if (isAtWork) await chat.resumeStream();
  }

  get #isChatBusy(): boolean {
    return this.#chat.status === "submitted" || this.#chat.status === "streaming";
  }

  #tell(state: History): void {
    this.#state = state;
    this.#options.onLoad?.({
      status: state.status,
      error: state.error,
      hasEarlier: state.before !== undefined,
    });
  }

  async #fetchHistory(limit: number | undefined, before?: string): Promise<History> {
    return (await this.#get("", { id: this.#chat.id, limit: limit?.toString(), before })).json();
  }

  async #get(path: string, query: Record<string, string | undefined>): Promise<Response> {
    const { api = "/api/chat", fetch: send = fetch } = this.#options;
    const [base = "", ownQuery] = api.split("?");
    const search = new URLSearchParams(ownQuery);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, value);
    const address = path ? base.replace(/\/$/, "") + path : base;
    const url = String(search) ? `${address}?${search}` : address;
    const response = await send(url, { signal: this.#closed.signal });
    if (response.ok) return response;
    const { error } = Object(await response.json().catch(() => undefined));
    const { status } = response;
    throw new AgentError(error?.code ?? "network", error?.message ?? `the endpoint answered ${status}`, {
      status,
    });
  }

  async #untilItWorks(work: () => Promise<void>): Promise<void> {
    const { signal } = this.#closed;
    for (let retryMs = FIRST_RETRY_MS; !signal.aborted; retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS)) {
      try {
        return await work();
      } catch (error) {
        if (!signal.aborted) (this.#options.onError ?? console.error)(error);
        await pause(retryMs, signal);
      }
    }
  }
}

function isHidden(): boolean {
  return globalThis.document?.visibilityState === "hidden";
}
