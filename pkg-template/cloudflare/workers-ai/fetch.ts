// Answers the core's Chat Completions and embeddings requests with calls to the binding.

import type { Fields } from "../../bridge/encode.js";
import { fieldsOf } from "../../transports/json-text.js";
import { eventResponse, readPayloads } from "../../transports/sse.js";
import { toErrorResponse } from "./errors.js";
import { toChunks, toCompletion, toEmbeddings } from "./replies.js";

export interface AiBinding {
  run(model: string, inputs: Fields, options: Fields): Promise<unknown>;
  lastRequestId?: string | null;
  lastRequestHttpStatusCode?: number | null;
}

export function fetchThrough(binding: AiBinding, gateway: object | undefined): typeof fetch {
  return async (url, init) => {
    // A warm-up has no connection to open.
    if (!init?.body) return Response.json({ data: [] });
    const { model, ...body } = JSON.parse(new TextDecoder().decode(init.body as Uint8Array));
    const { authorization: _, "content-type": __, ...extraHeaders } = init.headers as Record<string, string>;
    const signal = init.signal as AbortSignal;
    const isEmbedding = String(url).endsWith("/embeddings");
    const inputs = isEmbedding ? embeddingInputs(body) : chatInputs(model, body);
    let output: unknown;
    try {
      // Not `returnRawResponse`: the binding keeps one set of options, so the Worker's other calls would get it too.
      output = await binding.run(model, inputs, { gateway, extraHeaders, signal });
    } catch (error) {
      signal.throwIfAborted();
      return toErrorResponse(error, binding.lastRequestHttpStatusCode, responseHeaders(binding));
    }
    const headers = responseHeaders(binding);
    // For the same reason, another call's `returnRawResponse` can apply to this one.
    if (output instanceof Response && !output.ok) return output;
    const stream = output instanceof Response ? output.body : output;
    const isStream = stream instanceof ReadableStream;
    if (isStream && inputs.stream) {
      return eventResponse(toChunks(readPayloads(stream, signal)), binding.lastRequestId);
    }
    const whole = isStream ? await new Response(stream).text() : JSON.stringify(output ?? null);
    return new Response(isEmbedding ? toEmbeddings(whole) : toCompletion(whole), { headers });
  };
}

function responseHeaders({ lastRequestId }: AiBinding): Record<string, string> {
  return lastRequestId ? { "x-request-id": lastRequestId } : {};
}

function embeddingInputs({ input, ...others }: Fields): Fields {
  return { ...others, text: input };
}

function chatInputs(model: string, body: Fields): Fields {
  // Only Cloudflare's own models, as in `@cf/` and `@hf/`, have a JSON mode of their own.
  if (!body.response_format || !model.startsWith("@")) return body;
  const format = fieldsOf(body.response_format);
  const schema = fieldsOf(format.json_schema).schema ?? format.json_schema;
  // That mode takes the bare schema, and cannot stream.
  return { ...body, stream: false, response_format: { ...format, json_schema: schema } };
}
