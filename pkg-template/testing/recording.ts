import { AgentError } from "../errors.js";
import { publicUrl, secretRemover } from "../secrets.js";

/** Plain JSON. It holds no header of a request, and no key. */
export interface Recording {
  version: 1;
  exchanges: Exchange[];
}

export interface Exchange {
  request: RecordedRequest;
  /** `failed` says that the connection broke after this much of the body, or, with status 0, before any. */
  response: { status: number; headers: Record<string, string>; body: string; failed?: true };
}

interface RecordedRequest {
  method: string;
  url: string;
  body: unknown;
}

/** Reads a call to `fetch` as it is recorded, and gives with it a function that removes its secrets from a text. */
export async function readRequest(input: RequestInfo | URL, init: RequestInit = {}) {
  const original = input instanceof Request ? input.clone() : undefined;
  const url = String(original?.url ?? input);
  const removeSecrets = secretRemover(url, new Headers(init.headers ?? original?.headers));
  const text = await new Response(init.body ?? original?.body).text();
  const request: RecordedRequest = {
    method: init.method ?? original?.method ?? "GET",
    url: removeSecrets(publicUrl(url)),
    body: text ? parseBody(text, removeSecrets) : null,
  };
  return { request, removeSecrets };
}

function parseBody(text: string, removeSecrets: (text: string) => string): unknown {
  try {
    return JSON.parse(text, (_key, member) => (typeof member === "string" ? removeSecrets(member) : member));
  } catch {
    // The parser's error quotes the text, which may be a form that signs in.
    throw new AgentError("bad_request", "a request whose body is not JSON cannot be recorded or replayed");
  }
}
