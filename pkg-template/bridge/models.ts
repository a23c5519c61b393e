// Describes models to the core.

import type { ChatRequest, ModelAdapter, ModelConfig, ModelTraits, ProviderTool } from "../types/models.js";
import { copy, encode, encodeWithin, isObject, LARGEST_REPLY_MB } from "./encode.js";
import { wrap } from "./handler.js";
import { identityOf, identityOfMethod } from "./identity.js";

/**
 * What an adapter may carry beside its methods.
 * @internal
 */
export interface WithProviderTools extends Pick<ModelTraits, "providerTools"> {
  /** For an adapter whose definitions are not JSON as its users write them. */
  $plainProviderTools?(entries: unknown): ProviderTool[];
}

/** Keeps an adapter without an id from passing for the one that had its identity before a reload. */
let processMark: string | undefined;
let hasSeenChatAdapter = false;

/** Whether a run in this process may ask an adapter. A hook or a registry can choose one at any step. */
export function mayUseAdapter(): boolean {
  return hasSeenChatAdapter;
}

/** An id, and anything that is no model, stays as it is for the core to look up or refuse. */
export function choiceSpec(choice: unknown): unknown {
  if (Array.isArray(choice)) return choice.map(choiceSpec);
  if (!isObject(choice)) return choice;
  if (!("chat" in choice || "chatStream" in choice || "embed" in choice))
    return configSpec(choice as never, choice);
  // An adapter that is not registered may carry its traits itself.
  const { id, allowScopes, limits, price } = choice;
  const providerTools = providerToolsOf(choice);
  const spec = adapterSpec(
    choice,
    { id: id ?? "adapter", allowScopes, limits, price, providerTools },
    choice,
  );
  if (id !== undefined) return spec;
  processMark ??= Math.random().toString(36).slice(2);
  return { ...spec, $adapter: { ...spec.$adapter, mark: `${processMark}-${spec.$identity}` } };
}

/** Models that have the same `owner` share what was learned from their refusals. */
export function configSpec(config: ModelConfig, owner: object): object {
  const { apiKey, headers, body, compat, providerTools, transport } = config;
  // Refuses a function there, which would be taken for one that the core may call.
  encode({ body, compat, providerTools }, "invalid_config");
  const isStored = transport?.canResume && isObject(body ?? {});
  const spec = {
    ...copy(config),
    // A reply can be picked up again only while the provider has it.
    ...(isStored && { body: { store: true, ...body } }),
    apiKey: wrap(apiKey, async () => encode(await (apiKey as () => unknown)(), "invalid_config")),
    headers: wrap(headers, async () => encode(await (headers as () => unknown)(), "invalid_config")),
    $identity: identityOf(owner),
    $functions: nameFunctions(config, ["apiKey", "headers", "fetch"]),
  };
  // In a closure, since a browser's console shows private fields too.
  return { toJSON: () => spec };
}

export function adapterSpec(adapter: ModelAdapter, traits: object, owner: object) {
  const chat = wrap<ChatRequest>(adapter?.chat, async (request, { signal }) => {
    return encodeReply(await adapter.chat?.(request, { signal }));
  });
  const chatStream = wrap<ChatRequest>(adapter?.chatStream, async function* (request, { signal }) {
    for await (const chunk of (await adapter.chatStream?.(request, { signal })) ?? []) {
      yield encodeReply(chunk);
    }
  });
  const embed = wrap<string[]>(adapter?.embed, async (texts, { signal }) => {
    const vectors = (await adapter.embed?.(texts, { signal })) ?? [];
    return encodeReply(Array.from(vectors, (vector) => Array.from(vector)));
  });
  hasSeenChatAdapter ||= Boolean(adapter?.chat ?? adapter?.chatStream);
  const wrapsOutput = adapter?.$wrapsOutput;
  return {
    ...copy(traits),
    $identity: identityOf(owner),
    $functions: nameFunctions(Object(adapter), ["chat", "chatStream", "embed"]),
    $adapter: { chat, chatStream, embed, wrapsOutput, compat: adapter?.$compat },
  };
}

export function providerToolsOf(
  adapter: WithProviderTools,
  given?: ProviderTool[],
): ProviderTool[] | undefined {
  const entries = given ?? adapter.providerTools;
  return entries && (adapter.$plainProviderTools?.(entries) ?? entries);
}

function nameFunctions(holder: object, names: string[]): string {
  return names.map((name) => identityOfMethod(holder, name)).join();
}

function encodeReply(reply: unknown): string {
  return encodeWithin(LARGEST_REPLY_MB, reply, "invalid_response");
}
