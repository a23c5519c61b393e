// Makes a client's failures safe to log, and to show to a model.
//
// Not all of a client's keys can be known. So what it threw is never kept as a cause, and the body of an HTTP error,
// which is where a server quotes them, is left out.

import { loadCore } from "../bridge/load-core.js";
import { mask, maskForeign, type RequestFacts } from "../bridge/mask.js";
import { AgentError } from "../errors.js";

/** Private to them, but where the HTTP transports of both clients keep what they were made with. */
interface Connected {
  transport?: { _url?: URL; _requestInit?: RequestInit; _authProvider?: unknown };
}

/** How both clients' transports for the older HTTP with SSE give a status. */
const STATUS_IN_MESSAGE = /^Error POSTing to endpoint \(HTTP (\d+)\)/;

/** `text` without the keys in the URL and the headers of the client's transport. */
export function withoutKeys(text: string, client: object): string {
  return mask(text, factsOf(client));
}

function factsOf({ transport }: Connected): RequestFacts {
  return { url: String(transport?._url ?? ""), headers: [...new Headers(transport?._requestInit?.headers)] };
}

/** `what` says what failed. */
export async function toFailure(client: object, what: string, thrown: unknown): Promise<AgentError> {
  const { code, message = thrown } = Object(thrown);
  const status = httpStatus(thrown);
  if (status) {
    const isRefusal = status === 401 || status === 403;
    return new AgentError(isRefusal ? "auth" : "provider", `${what}: HTTP ${status}`, { status });
  }
  // Client 2 reads all pages itself, up to its `listMaxPages`.
  const isTooLong = code === "LIST_PAGINATION_EXCEEDED";
  await loadCore();
  // A client that signs in by itself has a token beside those that are known.
  const isAllKnown = !(client as Connected).transport?._authProvider;
  const reason = maskForeign(withoutKeys(String(message), client), isAllKnown ? factsOf(client) : {});
  return new AgentError(isTooLong ? "limit_exceeded" : "provider", `${what}: ${reason}`);
}

function httpStatus(thrown: unknown): number | undefined {
  const { status, code, message } = Object(thrown);
  // Client 1 has it as `code`, where a protocol error has its own.
  const found = /^Streamable HTTP error/.test(message)
    ? code
    : (status ?? STATUS_IN_MESSAGE.exec(message)?.[1]);
  return found >= 300 ? Number(found) : undefined;
}
