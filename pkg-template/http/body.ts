import { AgentError } from "../errors.js";
import { refusal } from "./failures.js";

/** Room for a few photographs as base64, and little enough to hold several times over in a Worker. */
const MAX_BODY_MB = 16;

/** Gives the request's JSON, or the response that refuses it. */
export async function readBody(request: Request): Promise<{ text: string; value: unknown } | Response> {
  // A page of another origin can send any other type, cookies included, without asking first.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    return refusal(415, "invalid_input", "the content-type must be application/json");
  }
  if (request.bodyUsed) {
    throw new AgentError("invalid_config", "the request's body was read before the handler: read a clone");
  }
  let size = 0;
  const isTooLarge = () => size > MAX_BODY_MB * 2 ** 20;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (isTooLarge()) controller.error(new RangeError("the body is too large"));
      else controller.enqueue(chunk);
    },
  });
  try {
    const text = await new Response(request.body?.pipeThrough(counter)).text();
    return { text, value: JSON.parse(text) };
  } catch {
    return isTooLarge()
      ? refusal(413, "limit_exceeded", `the body is over ${MAX_BODY_MB} MB`)
      : refusal(400, "invalid_input", "the body must be JSON");
  }
}
