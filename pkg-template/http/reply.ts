// A run as a streamed response.

import type { ChatProtocol, ClientRequest, Disclosure } from "../chat/protocol.js";
import { Relay } from "../chat/relay.js";
import type { Turn } from "../chat/turn.js";
import { AgentError } from "../errors.js";
import type { AgentEvent } from "../types/events.js";
import { EventStream } from "./event-stream.js";
import { hasStatus, type OnError, report } from "./failures.js";

/** Where a reply goes, and what becomes of its run. */
export interface Exchange {
  protocol: ChatProtocol;
  disclosure: Disclosure;
  onError?: OnError;
  /** Aborts when the client has gone. Without it, the run outlives its client. */
  signal?: AbortSignal;
  /** Is given the run's end, and its failure if it had one, to keep the runtime alive until then. */
  follow(ended: Promise<AgentError | undefined>): void;
}

export interface ServedTurn extends Turn {
  /** Resolves once the run holds its conversation, if that can be before its first event. */
  claimed?: Promise<void>;
}

/** Throws what the run failed with, if it did nothing before that. */
export async function reply(turn: ServedTurn, request: ClientRequest, exchange: Exchange): Promise<Response> {
  const { run } = turn;
  const { protocol, disclosure, signal, onError } = exchange;
  const leave = () => signal && run.abort();
  signal?.addEventListener("abort", leave);
  if (signal?.aborted) leave();

  const events = run[Symbol.asyncIterator]();
  const next = async (): Promise<AgentEvent> => (await events.next()).value;
  const first = next();
  const early = await Promise.race([first, turn.claimed ?? first]);
  if (early?.type === "error" && hasStatus(early.error)) {
    signal?.removeEventListener("abort", leave);
    throw early.error;
  }

  const stream = new EventStream(leave);
  const writer = request.writer((chunk) => stream.send(JSON.stringify(chunk)), !turn.resumed);
  const relay = new Relay(writer, disclosure, turn);

  async function relayAll(): Promise<AgentError | undefined> {
    for (let event = await first; ; event = await next()) {
      if (stream.isOverfull) dropClient();
      // A child's events bring results too.
      if (event.type === "tool_result" || event.type === "child") stream.asResult(() => relay.take(event));
      else relay.take(event);
      if (event.type === "done") return undefined;
      if (event.type === "error") return event.error;
    }
  }

  function dropClient(): void {
    writer.fail({ code: "limit_exceeded", message: "the client reads too slowly" });
    close();
    leave();
  }

  function close(): void {
    if (protocol.terminator) stream.send(protocol.terminator);
    stream.close();
  }

  function giveUp(cause: unknown): AgentError {
    const error = new AgentError("internal", "the reply could not be written", { cause });
    run.abort(error);
    writer.fail(disclosure.failure(error));
    return error;
  }

  async function finish(error: AgentError | undefined): Promise<AgentError | undefined> {
    if (error) report(error, onError);
    await run.result.catch(() => {});
    signal?.removeEventListener("abort", leave);
    close();
    return error;
  }

  exchange.follow(relayAll().catch(giveUp).then(finish));
  return stream.toResponse(protocol.headers);
}
