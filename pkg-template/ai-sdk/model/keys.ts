// Keeps a model's keys out of its errors.

import { loadCore } from "../../bridge/load-core.js";
import { maskForeign } from "../../bridge/mask.js";

type HeaderValues = Record<string, string | undefined>;

/** No part of the specification, but where the AI SDK's own provider packages keep a model's key. */
interface Configured {
  config?: { headers?: HeaderValues | (() => HeaderValues | PromiseLike<HeaderValues>) };
}

/** Gives a function that removes from a text the keys of the request that failed with `thrown`. */
export async function keyRemover(model: object, thrown: unknown, callHeaders: HeaderValues = {}) {
  await loadCore();
  const { url = "", statusCode } = Object(thrown);
  const entries = [await headersOf(model), callHeaders].flatMap((values) => Object.entries(values ?? {}));
  const headers = entries.map(([name, value]): [string, string] => [name, String(value ?? "")]);
  return (text: string) => maskForeign(text, { url: String(url), headers, status: Number(statusCode) });
}

async function headersOf({ config }: Configured): Promise<HeaderValues | undefined> {
  try {
    return await (typeof config?.headers === "function" ? config.headers() : config?.headers);
  } catch {
    // It has no key to give, which is likely the failure that is being reported.
    return undefined;
  }
}
