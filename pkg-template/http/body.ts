import { JsonAllowance } from "../chat/json-allowance.js";
import { AgentError } from "../errors.js";
import { refusal } from "./failures.js";

/** Room for a few photographs as base64. */
const MAX_BODY_MB = 16;
const MAX_BODY_BYTES = MAX_BODY_MB * 2 ** 20;

export interface Body {
  text: string;
  value: unknown;
}

/** Gives the request's JSON, or the response that refuses it. */
export async function readBody(request: Request): Promise<Body | Response> {
  if (request.bodyUsed) {
    throw new AgentError("invalid_config", "the request's body was read before the handler: read a clone");
  }
  try {
    const text = await readText(request);
    return { text, value: new JsonAllowance().parse(text) };
  } catch (error) {
    return error instanceof AgentError
      ? refusal(413, error.code, error.message)
      : refusal(400, "invalid_input", "the body must be JSON");
  }
}

/** Copies into one buffer, since a list of tiny chunks would take a hundred times their size. */
async function readText({ body, headers }: Request): Promise<string> {
  if (!body) return "";
  const reader = body.getReader();
  const checkSize = (bytes: number) => {
    if (bytes > MAX_BODY_BYTES) {
      // Not awaited: a body that was cloned is cancelled only once its copy is too.
      reader.cancel().catch(() => {});
      throw new AgentError("limit_exceeded", `the body is over ${MAX_BODY_MB} MB`);
    }
  };
  checkSize(Number(headers.get("content-length")));

  let buffer = new Uint8Array();
  let size = 0;
  for (;;) {
    const { done, value: chunk } = await reader.read();
    if (done) return new TextDecoder().decode(buffer.subarray(0, size));
    const end = size + chunk.length;
    checkSize(end);
    if (end > buffer.length) {
      const larger = new Uint8Array(Math.min(2 * end, MAX_BODY_BYTES));
      larger.set(buffer);
      buffer = larger;
    }
    buffer.set(chunk, size);
    size = end;
  }
}
