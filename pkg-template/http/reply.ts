// A run as a streamed response.

import type { ChatProtocol, ClientRequest, Disclosure } from "../chat/protocol.js";
import { Relay } from "../chat/relay.js";
import type { Turn } from "../chat/turn.js";
import { AgentError } from "../errors.js";
import type { AgentEvent } from "../types/events.js";
import { EventStream } from "./event-stream.js";
import { hasStatus, type OnError, report } from "./failures.js";

/** These bring megabytes at once. A child's events hold its results and its files. */
const BULK_EVENTS = ["tool_result", "file", "child"];

/** Where a reply goes, and what becomes of its run. */
interface ReplyOptions {
  protocol: ChatProtocol;
  disclosure: Disclosure;
  onError?: OnError;
  /** Aborts when the client has gone. Without it, the run outlives its client. */
  signal?: AbortSignal;
  /** Is given the reply's end, to keep the runtime alive until then. */
  keepAlive(ended: Promise<void>): void;
}

export interface ServedTurn extends Omit<Turn, "run"> {
  run: AsyncIterable<AgentEvent> & { abort(reason?: unknown): void; result: Promise<unknown> };
  /** Resolves once the run holds its conversation, or with the error that kept it from starting. */
  refusal?: Promise<AgentError | undefined>;
  /** Resolves once all that follows the run is stored. */
  settled?: Promise<void>;
}

/** Throws what the run failed with, if it did nothing before that. */
export async function reply(
  turn: ServedTurn,
  request: Pick<ClientRequest, "writer">,
  options: ReplyOptions,
): Promise<Response> {
  const { run } = turn;
  const { protocol, disclosure, signal, onError } = options;
  const leave = () => {
    if (signal) run.abort();
  };
  signal?.addEventListener("abort", leave);
  if (signal?.aborted) leave();

  const events = run[Symbol.asyncIterator]();
  const next = async (): Promise<AgentEvent> => (await events.next()).value;
  const first = next();
  const refusal = await (turn.refusal ?? first.then(refusalIn));
  if (refusal) {
    signal?.removeEventListener("abort", leave);
    throw refusal;
  }

  const stream = new EventStream(leave);
  const writer = request.writer((chunk) => stream.send(JSON.stringify(chunk)), !turn.resumed);
  const relay = new Relay(writer, disclosure, turn);

  async function relayAll(): Promise<AgentError | undefined> {
    for (let event = await first; ; event = await next()) {
      if (stream.isOverfull) dropClient();
      if (BULK_EVENTS.includes(event.type)) stream.asResult(() => relay.take(event));
      else relay.take(event);
      if (event.type === "done") return undefined;
      if (event.type === "error") return event.error;
    }
  }

  function dropClient(): void {
    relay.fail({ code: "limit_exceeded", message: "the client reads too slowly" });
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
    relay.fail(disclosure.failure(error));
    return error;
  }

  async function finish(error: AgentError | undefined): Promise<void> {
    if (error) report(error, onError);
    await (turn.settled ?? run.result.catch(() => {}));
    signal?.removeEventListener("abort", leave);
    close();
  }

  options.keepAlive(relayAll().catch(giveUp).then(finish));
  return stream.toResponse(protocol.headers);
}

function refusalIn(first: AgentEvent): AgentError | undefined {
  return first.type === "error" && hasStatus(first.error) ? first.error : undefined;
}
