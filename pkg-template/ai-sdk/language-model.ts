import { AgentError } from "../errors.js";
import type { ChatRequest, ModelAdapter, StreamChunk } from "../types/models.js";
import { type Defaults, toCall } from "./model/call.js";
import { checkVersionAndOptions } from "./model/check.js";
import { toFailure } from "./model/failure.js";
import { keyRemover } from "./model/keys.js";
import { readReply } from "./model/reply.js";
import type { StreamPart, Version } from "./model/specification.js";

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
 * sent with each request. The agent's settings override them. Any `tools` in `callOptions` are sent together
 * with the agent's tools.
 */
export function fromLanguageModel<Model extends LanguageModel>(
  model: Model,
  callOptions?: CallOptions<Model>,
): ModelAdapter & { readonly id: string } {
  const options: Defaults = callOptions ?? {};
  checkArguments(model, options);

  async function* chatStream(
    request: ChatRequest,
    { signal }: { signal: AbortSignal },
  ): AsyncIterable<StreamChunk> {
    try {
      const { call, prefix } = toCall(request, options, model.specificationVersion);
      const { stream } = await model.doStream({ ...call, abortSignal: signal } as never);
      yield* readReply(stream as ReadableStream<StreamPart>, prefix);
    } catch (thrown) {
      signal.throwIfAborted();
      throw toFailure(thrown, await keyRemover(model, thrown, options.headers));
    }
  }

  return {
    // With an id, the provider's metadata finds its way back from a stored conversation.
    id: `${model.provider}:${model.modelId}`,
    chatStream,
    $wrapsOutput: true,
    // Provider packages pass a schema on as it is, and every vendor takes OpenAI's dialect.
    $compat: { schemas: "openai" },
  };
}

function checkArguments(model: LanguageModel, options: unknown): void {
  if (typeof model?.doStream !== "function") {
    throw refusal('model must be a provider\'s language model, such as openai("gpt-6.2-sol") gives');
  }
  checkVersionAndOptions(model.specificationVersion, options, refusal);
  const taken = SET_BY_THE_AGENT.find((name) => options[name] !== undefined);
  if (taken) throw refusal(`callOptions.${taken} cannot be set: it comes from the agent`);
  if (!Array.isArray(options.tools ?? [])) throw refusal("callOptions.tools must be a list");
}

function refusal(problem: string): AgentError {
  return new AgentError("invalid_config", `fromLanguageModel: ${problem}`);
}
