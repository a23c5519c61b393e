// Keeps a model's keys out of its errors.

import { redact } from "../../redact.js";
import { secretRemover } from "../../secrets.js";

type HeaderValues = Record<string, string | undefined>;

/** No part of the specification, but where the AI SDK's own provider packages keep a model's key. */
interface Configured {
  config?: { headers?: HeaderValues | (() => HeaderValues | PromiseLike<HeaderValues>) };
}

/** Gives a function that removes from a text the keys of a request to `url`, and whatever else looks like one. */
export async function keyRemover(model: object, url = "", callHeaders: HeaderValues = {}) {
  const headers = [await headersOf(model), callHeaders].flatMap((values) => Object.entries(values ?? {}));
  const removeSecrets = secretRemover(
    url,
    headers.map(([name, value]) => [name, String(value ?? "")]),
  );
  return (text: string) => redact(removeSecrets(text));
}

async function headersOf({ config }: Configured): Promise<HeaderValues | undefined> {
  try {
    return await (typeof config?.headers === "function" ? config.headers() : config?.headers);
  } catch {
    // It has no key to give, which is likely the failure that is being reported.
    return undefined;
  }
}
