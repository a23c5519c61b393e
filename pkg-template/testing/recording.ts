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
const PUBLIC_PARAMETERS = /^(alt|api-version)=/;
const SECRET_HEADERS = /auth|cookie|key|pass|secret|token/;

/** Reads a call to `fetch`, and gives with it a function that removes its secrets from any text. */
export async function readRequest(input: RequestInfo | URL, init: RequestInit = {}) {
  const request = input instanceof Request ? input.clone() : undefined;
  const [address = "", query] = String(request?.url ?? input).split("?");
  const parameters = query?.split("&") ?? [];
  const secrets = [
    ...[...new Headers(init.headers ?? request?.headers)].flatMap(headerSecrets),
    ...parameters.filter((parameter) => !PUBLIC_PARAMETERS.test(parameter)).flatMap(parameterSecrets),
  ].filter((secret) => secret.length >= SHORTEST_SECRET);

  const text = await new Response(init.body ?? request?.body).text();
  const recorded: RecordedRequest = {
    method: init.method ?? request?.method ?? "GET",
    url: query ? `${address}?${parameters.map(withoutSecret).join("&")}` : address,
    body: text ? JSON.parse(text) : null,
  };
  const redact = (text: string) => secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return { recorded, redact };
}

function headerSecrets([name, value]: [string, string]): string[] {
  // A short word under a name such as `x-title` is no key, and replies may well hold it.
  if (PUBLIC_HEADERS.test(name) || (!SECRET_HEADERS.test(name) && /^[\p{L} ]{0,20}$/u.test(value))) return [];
  const token = value.replace(/^\w+ /, "");
  const isBasic = /^Basic ([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?$/.test(value);
  return [value, token, ...(isBasic ? atob(token).split(":") : [])];
}

/** As written, and as a server may decode it. */
function parameterSecrets(parameter: string): string[] {
  const value = parameter.slice(parameter.indexOf("=") + 1);
  const decode = (text: string) => new URLSearchParams(`value=${text}`).get("value") ?? "";
  return [value, decode(value), decode(value.replaceAll("+", "%2B"))];
}

function withoutSecret(parameter: string): string {
  return PUBLIC_PARAMETERS.test(parameter)
    ? parameter
    : `${parameter.slice(0, parameter.indexOf("=") + 1)}redacted`;
}

/** `value` with `redact` applied to each of its strings. */
export function redactStrings<Value>(value: Value, redact: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_key, member) =>
    typeof member === "string" ? redact(member) : member,
  );
}
