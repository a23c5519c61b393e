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

export interface RecordedRequest {
  method: string;
  url: string;
  body: unknown;
}

const REDACTED = "[redacted]";
/** Anything shorter is a placeholder, and would match ordinary words. */
const SHORTEST_SECRET = 5;
const PUBLIC_HEADERS = /^(content-type|accept|anthropic-.*)$/;
const PUBLIC_PARAMETERS = /^(alt|api-version)$/;

/** Reads a call to `fetch`, and gives with it a function that removes its secrets from any text. */
export async function readRequest(input: RequestInfo | URL, init: RequestInit = {}) {
  const request = input instanceof Request ? input.clone() : undefined;
  const [address = "", query] = String(request?.url ?? input).split("?");
  const parameters = new URLSearchParams(query);
  const secrets = [];
  for (const [name, value] of new Headers(init.headers ?? request?.headers)) {
    if (!PUBLIC_HEADERS.test(name)) secrets.push(value, value.replace(/^\w+ /, ""));
  }
  for (const [name, value] of [...parameters]) {
    if (PUBLIC_PARAMETERS.test(name)) continue;
    secrets.push(value, encodeURIComponent(value));
    parameters.set(name, "redacted");
  }

  const text = await new Response(init.body ?? request?.body).text();
  const recorded: RecordedRequest = {
    method: init.method ?? request?.method ?? "GET",
    url: query ? `${address}?${parameters}` : address,
    body: text ? JSON.parse(text) : null,
  };
  const long = secrets.filter((secret) => secret.length >= SHORTEST_SECRET);
  const redact = (text: string) => long.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return { recorded, redact };
}

/** `value` with `redact` applied to each of its strings. */
export function redactStrings<Value>(value: Value, redact: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_key, member) =>
    typeof member === "string" ? redact(member) : member,
  );
}
