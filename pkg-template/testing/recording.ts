import { loadCore } from "../bridge/load-core.js";
import { credentialsOfTool, mask, type RequestFacts } from "../bridge/mask.js";
import { AgentError } from "../errors.js";

const PUBLIC_PARAMETERS = /^(alt|api-version)=/;
const CREDENTIALS = /(?<=^\w+:\/\/)[^/]*@/;

/** Recorded requests and responses, as plain JSON. Request headers and keys are left out. */
export interface Recording {
  version: 1;
  exchanges: Exchange[];
}

export interface Exchange {
  request: RecordedRequest;
  /**
   * `failed` means that the connection broke after this much of the body. With the status 0, it broke before
   * there was a response.
   */
  response: { status: number; headers: Record<string, string>; body: string; failed?: true };
}

interface RecordedRequest {
  method: string;
  url: string;
  body: unknown;
}

/** Reads a call to `fetch` as it is recorded, and gives with it what the masker must know of it. */
export async function readRequest(input: RequestInfo | URL, init: RequestInit = {}) {
  const original = input instanceof Request ? input.clone() : undefined;
  const url = String(original?.url ?? input);
  const text = await new Response(init.body ?? original?.body).text();
  const headers = [...new Headers(init.headers ?? original?.headers), ...headersOfTools(text)];
  const facts: RequestFacts = { url, headers };
  await loadCore();
  const request: RecordedRequest = {
    method: init.method ?? original?.method ?? "GET",
    url: mask(publicUrl(url), facts),
    body: text ? parseBody(text, (member) => mask(member, facts)) : null,
  };
  return { request, facts };
}

/**
 * The URL without its credentials, and with a stand-in for each value, so that a replay needs none of them. It is
 * not read by `URL`, since a page's address can be a path alone.
 */
function publicUrl(url: string): string {
  const [, base = "", query] = /^([^?#]*)(?:\?([^#]+))?/.exec(url) ?? [];
  const address = base.replace(CREDENTIALS, "");
  const parameters = query?.split("&").map((parameter) => {
    const name = parameter.slice(0, parameter.indexOf("=") + 1);
    return PUBLIC_PARAMETERS.test(parameter) ? parameter : `${name}redacted`;
  });
  return parameters ? `${address}?${parameters.join("&")}` : address;
}

function headersOfTools(text: string): [string, string][] {
  const { tools, mcp_servers: servers } = Object(text && parseBody(text));
  return [tools, servers].flat().flatMap(credentialsOfTool);
}

function parseBody(text: string, change = (member: string) => member): unknown {
  try {
    return JSON.parse(text, (_key, member) => (typeof member === "string" ? change(member) : member));
  } catch {
    // The parser's error quotes the text, which may be a form that signs in.
    throw new AgentError("bad_request", "a request whose body is not JSON cannot be recorded or replayed");
  }
}
