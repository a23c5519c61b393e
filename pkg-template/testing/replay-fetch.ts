import { mask, type RequestFacts } from "../bridge/mask.js";
import { AgentError } from "../errors.js";
import { type Exchange, type Recording, readRequest } from "./recording.js";

/** The ids that agentfold makes for calls that came without one. They differ from run to run. */
const FRESH_ID = /^[A-Za-z0-9]{9}$/;
const MASK = "[redacted]";
const ID_PATH = /\.(id|call_id|tool_call_id|tool_use_id)$/;

/**
 * Returns a `fetch` that answers from a recording. Each recorded response is used once, in any order. A
 * request that is not in the recording fails with `bad_request`.
 */
export function replayFetch(recording: Recording): typeof fetch {
  if (recording?.version !== 1 || !Array.isArray(recording.exchanges)) {
    throw new AgentError(
      "invalid_input",
      "replayFetch takes what recordFetch keeps in `recording`, of version 1",
    );
  }
  const unused = [...recording.exchanges];
  return async (input, init) => {
    const { request, facts } = await readRequest(input, init);
    const differences = unused.map((exchange) => findDifference(exchange.request, request, "request", facts));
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

function findDifference(
  recorded: unknown,
  sent: unknown,
  path: string,
  facts: RequestFacts,
): string | undefined {
  if (isContainer(recorded) && isContainer(sent) && Array.isArray(recorded) === Array.isArray(sent)) {
    for (const key of new Set([...Object.keys(recorded), ...Object.keys(sent)])) {
      const step = Array.isArray(sent) ? `[${key}]` : `.${key}`;
      const difference = findDifference(recorded[key], sent[key], path + step, facts);
      if (difference) return difference;
    }
    return undefined;
  }
  const areFreshIds = ID_PATH.test(path) && FRESH_ID.test(String(recorded)) && FRESH_ID.test(String(sent));
  if (recorded === sent || areFreshIds || isMaskedOtherwise(recorded, sent, facts)) return undefined;

  const before = JSON.stringify(recorded) ?? "absent";
  const now = JSON.stringify(sent) ?? "absent";
  let same = 0;
  while (same < now.length && before[same] === now[same]) same++;
  return `${path} was ${around(before, same)}, and is now ${around(now, same)}`;
}

/** The release that made the recording may have masked less than this one does, or more. */
function isMaskedOtherwise(recorded: unknown, sent: unknown, facts: RequestFacts): boolean {
  if (typeof recorded !== "string" || typeof sent !== "string") return false;
  return (sent.includes(MASK) && mask(recorded, facts) === sent) || fitsMasked(recorded, sent);
}

function fitsMasked(masked: string, text: string): boolean {
  const [first = "", ...others] = masked.split(MASK);
  const last = others.pop();
  if (last === undefined || !text.startsWith(first)) return false;
  let end = first.length;
  for (const piece of others) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.slice(end).endsWith(last);
}

function around(text: string, index: number): string {
  const [start, end] = [Math.max(0, index - 30), index + 60];
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
