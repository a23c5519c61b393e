import { AgentError } from "../errors.js";
import { type Exchange, type Recording, readRequest } from "./recording.js";

/** The ids that agentfold makes for calls that came without one. They differ from run to run. */
const FRESH_ID = /^[A-Za-z0-9]{9}$/;
const ID_PATH = /\.(id|call_id|tool_call_id|tool_use_id)$/;

/** A `fetch` that answers from a recording. Each exchange serves once, in whatever order it is asked for. */
export function replayFetch(recording: Recording): typeof fetch {
  if (recording?.version !== 1 || !Array.isArray(recording.exchanges)) {
    throw new AgentError(
      "invalid_input",
      "replayFetch takes what recordFetch keeps in `recording`, of version 1",
    );
  }
  const unused = [...recording.exchanges];
  return async (input, init) => {
    const { request } = await readRequest(input, init);
    const differences = unused.map((exchange) => findDifference(exchange.request, request, "request"));
    const index = differences.indexOf(undefined);
    if (index < 0) {
      const reason = differences[0] ?? `all ${recording.exchanges.length} of its exchanges are used`;
      throw new AgentError("bad_request", `the recording has no such request: ${reason}`);
    }
    return respond((unused.splice(index, 1)[0] as Exchange).response);
  };
}

function respond({ status, headers, body, failed }: Exchange["response"]): Response {
  const failure = new TypeError("the recorded connection failed here");
  if (status === 0) throw failure;
  if (!failed) return new Response(body || null, { status, headers });
  const stream = new ReadableStream({
    start: (controller) => controller.enqueue(new TextEncoder().encode(body)),
    pull: (controller) => controller.error(failure),
  });
  return new Response(stream, { status, headers });
}

function findDifference(recorded: unknown, sent: unknown, path: string): string | undefined {
  if (isContainer(recorded) && isContainer(sent) && Array.isArray(recorded) === Array.isArray(sent)) {
    for (const key of new Set([...Object.keys(recorded), ...Object.keys(sent)])) {
      const step = Array.isArray(sent) ? `[${key}]` : `.${key}`;
      const difference = findDifference(recorded[key], sent[key], path + step);
      if (difference) return difference;
    }
    return undefined;
  }
  const areFreshIds = ID_PATH.test(path) && FRESH_ID.test(String(recorded)) && FRESH_ID.test(String(sent));
  if (recorded === sent || areFreshIds) return undefined;

  const before = JSON.stringify(recorded) ?? "absent";
  const now = JSON.stringify(sent) ?? "absent";
  let same = 0;
  while (same < now.length && before[same] === now[same]) same++;
  return `${path} was ${around(before, same)}, and is now ${around(now, same)}`;
}

function around(text: string, index: number): string {
  const [start, end] = [Math.max(0, index - 30), index + 60];
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
