// The response to a GET for a conversation's messages.
//
// The history is read from its end, a page at a time. What is too much to hold is read again as the client takes it.

import type { ChatProtocol, Disclosure, Failure } from "../../chat/protocol.js";
import { screenCall } from "../../chat/relay.js";
import { malformed } from "../../chat/shape.js";
import {
  headOf,
  readTranscript,
  type ShownMessage,
  statusOf,
  type Transcript,
} from "../../chat/transcript.js";
import type { StoredHistory } from "./history.js";

/** In bytes of history. */
const MOST_HELD = 4 * 2 ** 20;
const HEADERS = { "cache-control": "no-store", "content-type": "application/json" };

interface Paging {
  limit?: number;
  before?: string;
}

export interface Format {
  protocol: ChatProtocol;
  disclosure: Disclosure;
}

interface Page {
  transcript: Transcript;
  head: string;
  size: number;
}

/** A message in the client's form. `cursor` names the place above it. */
interface ClientMessage {
  message: object;
  cursor: string;
}

/** Gives the next of the response's messages. */
type Slice = object[] | (() => Promise<object[]>);

/** `error` is what the last run failed with, where that is kept. */
export async function show(
  history: StoredHistory,
  format: Format,
  { limit = Number.POSITIVE_INFINITY, before }: Paging,
  error?: Failure,
): Promise<Response> {
  let { head, skipped } = readCursor(before);
  let fields: object | undefined = before === undefined ? undefined : {};
  const slices: Slice[] = [];
  let wanted = limit;
  let held = 0;
  let cursor: string | undefined;
  do {
    // A turn has two messages at least, unless it has failed or is the server's.
    const turns = Math.ceil((wanted + skipped) / 2);
    const page = await readPage(history, format, turns, head);
    fields ??= stateOf(page.transcript, format, error);

    const all = toClientMessages(page, format);
    const end = Math.max(all.length - skipped, 0);
    const start = Math.max(end - wanted, 0);
    const cut = (messages: ClientMessage[]) => messages.slice(start, end).map(({ message }) => message);
    const pageHead = page.head;
    const readAgain = async () =>
      cut(toClientMessages(await readPage(history, format, turns, pageHead), format));
    slices.unshift(held < MOST_HELD ? cut(all) : readAgain);

    held += page.size;
    wanted -= end - start;
    skipped -= all.length - end;
    head = page.transcript.above;
    cursor = start > 0 ? all[start]?.cursor : head && writeCursor(head, skipped);
  } while (wanted > 0 && head !== undefined);
  return respond(slices, { ...fields, before: cursor });
}

export function readPage(
  history: StoredHistory,
  { disclosure }: Format,
  turns: number,
  head?: string,
): Promise<Page> {
  return history.read({ extent: turns, head }, ({ context, size }) => {
    const transcript = readTranscript(context);
    for (const message of transcript.messages) {
      if (message.role !== "assistant") continue;
      for (const call of message.calls) screenCall(call, disclosure);
    }
    return { transcript, size, head: headOf(context) };
  });
}

function stateOf(transcript: Transcript, { protocol, disclosure }: Format, error?: Failure): object {
  const { messages: _, ...fields } = protocol.show([], transcript.pending, disclosure);
  return { ...fields, status: statusOf(transcript), error };
}

function toClientMessages({ transcript, head }: Page, { protocol, disclosure }: Format): ClientMessage[] {
  const turns: { messages: ShownMessage[]; end: string }[] = [];
  for (const message of transcript.messages) {
    const last = turns.at(-1);
    if (last && message.role === "user") last.end = message.parent;
    if (last && message.role !== "user") last.messages.push(message);
    else turns.push({ messages: [message], end: head });
  }
  return turns.flatMap((turn) => {
    const { messages } = protocol.show(turn.messages, [], disclosure);
    return messages.map((message, index) => ({
      message,
      cursor: writeCursor(turn.end, messages.length - index),
    }));
  });
}

/** A cursor is an entry's id, and how many of the messages up to that entry the client has. */
function writeCursor(head: string, skipped: number): string {
  return `${head}.${skipped}`;
}

function readCursor(cursor: string | undefined): { head: string | undefined; skipped: number } {
  if (cursor === undefined) return { head: undefined, skipped: 0 };
  const [, head, skipped] = /^(\d+-[0-9a-f]+)\.(\d{1,9})$/.exec(cursor) ?? [];
  if (!head) throw malformed("before", "the value that an earlier page returned");
  return { head, skipped: Number(skipped) };
}

function respond(slices: Slice[], fields: object): Response {
  if (slices.every((slice) => Array.isArray(slice))) {
    return Response.json({ messages: slices.flat(), ...fields }, { headers: HEADERS });
  }
  const texts = writeBody(slices, fields);
  const encoder = new TextEncoder();
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const { done, value } = await texts.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
  };
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), { headers: HEADERS });
}

async function* writeBody(slices: Slice[], fields: object): AsyncGenerator<string> {
  const opening = '{"messages":[';
  yield opening;
  let separator = "";
  for (const slice of slices) {
    for (const message of Array.isArray(slice) ? slice : await slice()) {
      yield separator + JSON.stringify(message);
      separator = ",";
    }
  }
  yield JSON.stringify({ messages: [], ...fields }).slice(opening.length);
}
