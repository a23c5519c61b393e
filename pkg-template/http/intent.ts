// What a request asks for, by its method and its URL.

import type { ChatProtocol } from "../chat/protocol.js";
import { identifier, malformed, object, text } from "../chat/shape.js";
import { type Body, readBody } from "./body.js";
import { refusal } from "./failures.js";
import { isResponse, noContent } from "./responses.js";

/** `id` is the client's own for the conversation. */
export type Intent =
  { action: "list"; limit?: number; cursor?: string } | ({ id: string } & ConversationIntent);

export type ConversationIntent =
  | { action: "show"; limit?: number; before?: string }
  | { action: "rejoin" | "changes" | "stop" | "delete" }
  | { action: "rename"; title: string }
  | { action: "run"; body: Body };

/** Gives the response that refuses the request, or throws `invalid_input`. */
export async function readIntent(
  request: Request,
  { idField }: ChatProtocol,
  isManaged: boolean,
): Promise<Intent | Response> {
  const url = new URL(request.url);
  const methods = isManaged ? ["GET", "POST", "PATCH", "DELETE"] : ["GET", "POST"];
  if (!methods.includes(request.method)) {
    const problem = `the method must be ${methods.join(" or ")}`;
    return refusal(405, "invalid_input", problem, { allow: methods.join(", ") });
  }
  if (request.method === "GET") return readGet(url, isManaged);
  if (request.method === "DELETE") return { action: "delete", id: idInQuery(url) };

  // A page of another origin can send any other type, cookies included, without asking first.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    return refusal(415, "invalid_input", "the content-type must be application/json");
  }
  const stoppedId = request.method === "POST" ? idInPath(url, "stop") : undefined;
  if (stoppedId) return { action: "stop", id: stoppedId };
  const body = await readBody(request);
  if (isResponse(body)) return body;
  const fields = object(body.value, "the body");
  if (request.method === "PATCH")
    return { action: "rename", id: idInQuery(url), title: text(fields.title, "title") };
  return { action: "run", id: identifier(fields[idField], idField), body };
}

function readGet(url: URL, isManaged: boolean): Intent | Response {
  const query = url.searchParams;
  if (!query.has("id")) {
    const list = () =>
      ({ action: "list", limit: readLimit(query), cursor: query.get("cursor") || undefined }) as const;
    // The endpoint's own path may end in "/stream" too.
    if (isManaged && (query.has("limit") || query.has("cursor"))) return list();
    const [rejoinedId, watchedId] = [idInPath(url, "stream"), idInPath(url, "changes")];
    if (rejoinedId) return { action: "rejoin", id: rejoinedId };
    if (watchedId) return { action: "changes", id: watchedId };
    // An empty id has no run.
    if (url.pathname.endsWith("/stream")) return noContent();
    if (isManaged) return list();
  }
  return {
    action: "show",
    id: idInQuery(url),
    limit: readLimit(query),
    before: query.get("before") || undefined,
  };
}

function readLimit(query: URLSearchParams): number | undefined {
  const given = query.get("limit");
  if (!given) return undefined;
  if (Number.isSafeInteger(Number(given)) && Number(given) > 0) return Number(given);
  throw malformed("limit", "a whole number above 0");
}

function idInQuery({ searchParams }: URL): string {
  return identifier(searchParams.get("id"), "the query's id");
}

/** For a path that ends in `/<id>/<ending>`. */
function idInPath({ pathname }: URL, ending: string): string | undefined {
  const [segment, last] = pathname.replace(/\/$/, "").split("/").slice(-2);
  if (last !== ending || !segment) return undefined;
  try {
    return identifier(decodeURIComponent(segment), "the path's id");
  } catch (error) {
    throw error instanceof URIError ? malformed("the path's id", "percent-encoded UTF-8") : error;
  }
}
