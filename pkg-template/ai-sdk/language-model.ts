import type { WithProviderTools } from "../bridge/models.js";
import type { ChatRequest, ModelAdapter, ProviderTool, StreamChunk } from "../types/models.js";
import { type Defaults, toCall } from "./model/call.js";
import { checkVersionAndOptions, misconfigured } from "./model/check.js";
import { toFailure } from "./model/failure.js";
import { Keys } from "./model/keys.js";
import { plainProviderTools } from "./model/provider-tools.js";
import { readReply } from "./model/reply.js";
import type { StreamResult, Version } from "./model/specification.js";

/** A model of an AI SDK provider. */
interface LanguageModel {
  readonly specificationVersion: Version;
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<{ stream: ReadableStream<{ type: string }> }>;
}

const SET_BY_THE_AGENT = ["prompt", "abortSignal", "responseFormat", "toolChoice"] as const;

/** Taken from the model, so that they are those of its version. */
type CallOptions<Model extends LanguageModel> = Omit<
  Parameters<Model["doStream"]>[0],
  (typeof SET_BY_THE_AGENT)[number]
>;

/**
 * Lets an agent use a model from an AI SDK provider package. `callOptions`, such as `providerOptions`, are
 * sent with each request. The agent's settings override them. In `providerTools`, each `definition` is a tool
 * of the same package, such as `openai.tools.webSearch()`.
 */
export function fromLanguageModel<Model extends LanguageModel>(
  model: Model,
  callOptions?: CallOptions<Model> & { providerTools?: ProviderTool[] },
): ModelAdapter & { readonly id: string } {
  checkArguments(model, callOptions ?? {});
  const { providerTools, ...options }: Defaults & { providerTools?: unknown } = callOptions ?? {};
  const version = model.specificationVersion;
  const keys = new Keys(model);

  async function* chatStream(
    request: ChatRequest,
    { signal }: { signal: AbortSignal },
  ): AsyncIterable<StreamChunk> {
    let sent = options;
    let result: StreamResult | undefined;
    try {
      const { call, prefix } = toCall(request, options, version);
      sent = call;
      result = (await model.doStream({ ...call, abortSignal: signal } as never)) as StreamResult;
      yield* readReply(result, { prefix, tools: call.tools ?? [] }, await keys.forReply(call));
    } catch (thrown) {
      signal.throwIfAborted();
      throw toFailure(thrown, await keys.forFailure(thrown, sent), result?.response?.headers);
    }
  }

  const $plainProviderTools = (entries: unknown) => plainProviderTools(entries, version);
  const traits = providerTools === undefined ? {} : { providerTools: $plainProviderTools(providerTools) };
  const adapter: ModelAdapter & WithProviderTools & { id: string } = {
    ...traits,
    // With an id, the provider's metadata finds its way back from a stored conversation.
    id: `${model.provider}:${model.modelId}`,
    chatStream,
    $wrapsOutput: true,
    // Provider packages pass a schema on as it is, and every vendor takes OpenAI's dialect.
    $compat: { schemas: "openai" },
    $plainProviderTools,
  };
  return adapter;
}

function checkArguments(model: LanguageModel, options: unknown): void {
  if (typeof model?.doStream !== "function") {
    throw misconfigured('model must be a provider\'s language model, such as openai("gpt-6.2-sol") gives');
  }
  checkVersionAndOptions(model.specificationVersion, options, misconfigured);
  const taken = SET_BY_THE_AGENT.find((name) => options[name] !== undefined);
  if (taken) throw misconfigured(`callOptions.${taken} cannot be set: it comes from the agent`);
  if (!Array.isArray(options.tools ?? [])) throw misconfigured("callOptions.tools must be a list");
}
