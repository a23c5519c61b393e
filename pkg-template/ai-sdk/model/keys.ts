// Keeps a model's keys out of its errors and its replies.

import { isObject } from "../../bridge/encode.js";
import { loadCore } from "../../bridge/load-core.js";
import { credentialsOfTool, mask, maskForeign } from "../../bridge/mask.js";

type HeaderValues = Record<string, string | undefined>;
type HeaderList = [string, string][];

/** No part of the specification, but where the AI SDK's own provider packages keep a model's key. */
interface Configured {
  config?: { headers?: HeaderValues | (() => HeaderValues | PromiseLike<HeaderValues>) };
}

/** What a call is given that can hold keys. */
interface CallSecrets {
  headers?: HeaderValues;
  tools?: unknown[];
}

/** As with the built-in protocols, a shorter key stays in a reply, where it may be an ordinary word. */
const SHORTEST_KEY_IN_REPLY = 20;

/** AWS quotes the request when it refuses a signature. Its package adds this token where `config` does not show it. */
const AWS_SESSION_TOKEN = /(x-amz-security-token:)[\w+/=]+/gi;

export interface KeyRemover {
  fromMessage(text: string): string;
  /** Removes only the keys that are known, since an id looks like a key. */
  fromId(text: string): string;
}

export class Keys {
  readonly #model: Configured;
  /** Headers that had to be waited for. Asking again may cost a request for a token, so no reply does that. */
  #awaited: HeaderValues | undefined;

  constructor(model: object) {
    this.#model = model;
  }

  /** For the request that failed with `thrown`. */
  async forFailure(thrown: unknown, call: CallSecrets): Promise<KeyRemover> {
    await loadCore();
    const { url = "", statusCode } = Object(thrown);
    const headers = listHeaders(await this.#read(), call);
    const facts = { url: String(url), headers, status: Number(statusCode) };
    return {
      fromMessage: (text) => maskForeign(text.replace(AWS_SESSION_TOKEN, "$1[redacted]"), facts),
      fromId: (text) => mask(text, facts),
    };
  }

  /** Gives a function that removes the keys from each text within a value. */
  async forReply(call: CallSecrets): Promise<<Value>(value: Value) => Value> {
    await loadCore();
    const all = listHeaders(this.#awaited ?? (await this.#read()), call);
    const headers = all.filter(([, value]) => value.length >= SHORTEST_KEY_IN_REPLY);
    const clean = (text: string) => (text.length < SHORTEST_KEY_IN_REPLY ? text : mask(text, { headers }));
    return (value) => mapTexts(value, clean) as typeof value;
  }

  async #read(): Promise<HeaderValues | undefined> {
    const { config } = this.#model;
    try {
      const given = typeof config?.headers === "function" ? config.headers() : config?.headers;
      const headers = await given;
      if (headers !== given) this.#awaited = headers;
      return headers;
    } catch {
      // It has no key to give, which is likely the failure that is being reported.
      return undefined;
    }
  }
}

function listHeaders(own: HeaderValues | undefined, { headers, tools = [] }: CallSecrets): HeaderList {
  const entries = [own, headers].flatMap((values) => Object.entries(values ?? {}));
  const given = entries.map(([name, value]): [string, string] => [name, String(value ?? "")]);
  return [...given, ...tools.flatMap((tool) => credentialsOfTool(Object(tool).args))];
}

/** Bytes, URLs, dates and errors stay as they are. */
function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isObject(value) || Object.prototype.toString.call(value) !== "[object Object]") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapTexts(item, change)]));
}
