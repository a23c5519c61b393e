// What the page does for the code in a sandbox. The files in `guest/` call these.

import { type Source, type Tool, type ToolCallContext, tool } from "agentfold";

export const MAX_RESPONSE_MB = 5;

interface FetchRequest {
  url: string;
  method?: string;
  headers: [string, string][];
  body?: string;
}

interface FormatRequest {
  method: "number" | "toLocaleString" | "toLocaleDateString" | "toLocaleTimeString";
  /** A text, since JSON has no NaN. */
  value: string;
  locales?: string | string[];
  options?: object;
}

/** For one call of a tool. Without a context, its code is only being checked. */
export function hostTools(context?: ToolCallContext): Tool[] {
  // A script waits for all its calls, so a timer that is left over would hold back the result.
  const ended = new AbortController();
  const orEnded = (signal: AbortSignal) => AbortSignal.any([signal, ended.signal]);
  return [
    service("fetch", (request: FetchRequest, signal) => fetchText(request, orEnded(signal))),
    service("sleep", ({ ms }: { ms: number }, signal) => sleep(ms, orEnded(signal))),
    service("format", format),
    service("progress", ({ data }: { data: unknown }) => context?.progress(data)),
    service("cite", ({ source }: { source: Source }) => context?.cite(source)),
    service("label", ({ scopes }: { scopes: string[] }) => context?.label(...scopes)),
    service("end", () => ended.abort()),
  ];
}

function service<Args>(name: string, serve: (args: Args, signal: AbortSignal) => unknown): Tool {
  return tool({
    name,
    description: name,
    parameters: { type: "object" },
    execute: (args, { signal }) => serve(args as Args, signal),
  });
}

async function fetchText({ url, method, headers, body }: FetchRequest, signal: AbortSignal) {
  const response = await fetch(url, { method, headers, body, signal });
  const { ok, status, statusText, redirected } = response;
  const fields = { ok, status, statusText, redirected, url: response.url };
  return { fields, headers: [...response.headers], text: await boundedText(response) };
}

async function boundedText({ body }: Response): Promise<string> {
  if (!body) return "";
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let text = "";
  let size = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > MAX_RESPONSE_MB * 2 ** 20) {
      await reader.cancel();
      throw new Error(`The response is larger than ${MAX_RESPONSE_MB} MB.`);
    }
    text += decoder.decode(read.value, { stream: true });
  }
  return text + decoder.decode();
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const timer = setTimeout(resolve, ms);
    signal.addEventListener("abort", () => {
      clearTimeout(timer);
      reject(signal.reason);
    });
  });
}

function format({ method, value, locales, options }: FormatRequest): string {
  const number = Number(value);
  if (method === "number") return number.toLocaleString(locales, options);
  return new Date(number)[method](locales, options);
}
