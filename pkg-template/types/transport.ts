/** How a model's replies travel. `webSocket()` and `polling()` from `agentfold/transports` each return one. */
export interface Transport {
  /** Whether a reply continues at the provider after a broken connection or a crash, and is picked up again. */
  readonly canResume: boolean;
  /** @internal */
  readonly send: Send;
}

/** @internal Gives a response as HTTP would have, so that the core's decoder, time-outs and limits apply to it. */
export type Send = (request: TransportRequest) => Promise<Response>;

/** @internal The POST that the core would have sent. The requests of one run can overlap. */
export interface TransportRequest {
  url: string;
  headers: Record<string, string>;
  body: Uint8Array;
  /** Aborted when the core no longer reads the response. After a time-out, the reason is a `TimeoutError`. */
  signal: AbortSignal;
  /** The provider's id for this same reply, if an earlier attempt or process started it. */
  resumeId: string | undefined;
  resources: RunResources;
  /** The model's `fetch`, or else the global one. It follows no redirect. */
  http(url: string, init: RequestInit): Promise<Response>;
  hasOwnFetch: boolean;
}

/** @internal What transports keep for one run. However the run ends, its result waits until each is closed. */
export type RunResources = Map<object, { close(): Promise<void> }>;
