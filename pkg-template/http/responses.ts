import { refusal } from "./failures.js";

export function noContent(): Response {
  return new Response(null, { status: 204 });
}

export function uncachedJson(body: object): Response {
  return Response.json(body, { headers: { "cache-control": "no-store" } });
}

export function renamed(isFound: boolean): Response {
  return isFound ? noContent() : refusal(404, "invalid_input", "there is no such conversation");
}

/** Not `instanceof`: some servers put a class of their own in the place of `Response`. */
export function isResponse(value: object): value is Response {
  return typeof (value as Response).arrayBuffer === "function";
}
