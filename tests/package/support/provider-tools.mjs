// Models whose provider runs tools: real recordings, and a script for faults and for what no recording has.

import { readRecording, recordedExchanges } from "./outside-data.mjs";

export const SEARCH = [{ definition: { type: "web_search" } }];

/** A synthetic PNG of one pixel. */
export const PIXEL = {
  type: "image",
  mediaType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
};

/** The first response of a recording, which `name` gives as a folder of the recordings or as a file of the features. */
export function recordedResponse(name) {
  const body = name.includes("/") ? readRecording(name) : recordedExchanges(name)[0].body;
  const type = body.trimStart().startsWith("{") ? "application/json" : "text/event-stream";
  return new Response(body, { headers: { "content-type": type, "x-request-id": "req_synthetic" } });
}

/** A chunk that tells of the provider's call `id`. */
export function providerCall(id, providerStatus, args) {
  return { type: "tool_call", id, name: "web_search", args, providerStatus };
}

export function finish(fields) {
  return { type: "finish", ...fields };
}

export function failure(status) {
  return Object.assign(new Error("It broke."), { status });
}

/** Streams one list of pieces for each request. A string is text, a promise holds back the rest, and an error is thrown. */
export function providerModel(replies, traits = { providerTools: SEARCH }) {
  const requests = [];
  async function* chatStream(request) {
    for (const piece of replies[requests.push(request) - 1]) {
      if (piece instanceof Error) throw piece;
      if (piece instanceof Promise) await piece;
      else yield typeof piece === "string" ? { type: "text_delta", content: piece } : piece;
    }
  }
  return { id: "provider", ...traits, chatStream, requests };
}
