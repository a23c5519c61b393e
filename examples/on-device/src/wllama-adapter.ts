// An agentfold adapter for a model that wllama runs in the page.

import type {
  ChatCompletionChunk,
  ChatCompletionMessage,
  ChatCompletionParams,
  Wllama,
} from "@wllama/wllama";
import type { ChatRequest, Message, ModelAdapter, ModelTraits, Part, StreamChunk, Usage } from "agentfold";

/** wllama passes on only the message of llama.cpp's error. */
const OVERFLOW = /exceeds the available context size/;

/**
 * Requests wait for `loading`, which gives a `Wllama` with its model loaded. If you loaded the model with a
 * `chat_template`, pass that too.
 */
export function wllamaAdapter(loading: Promise<Wllama>, chatTemplate?: string): ModelAdapter & ModelTraits {
  return {
    // Requests that ran together would have to share one context window.
    limits: { concurrency: 1 },
    async *chatStream(request, { signal }) {
      const wllama = await loading;
      signal.throwIfAborted();
      // llama.cpp would leave the tools out without a word.
      if (request.tools.length > 0 && !(chatTemplate ?? wllama.getChatTemplate())?.includes("tools")) {
        throw new Error("The model in the page cannot call tools, because its chat template has none.");
      }
      try {
        yield* readReply(complete(wllama, { ...toParams(request), abortSignal: signal }));
      } catch (error) {
        const isOverflow = error instanceof Error && OVERFLOW.test(error.message);
        throw isOverflow ? Object.assign(error, { code: "context_overflow" }) : error;
      }
    },
  };
}

/** wllama has an iterator of its own, but that can leave an unhandled rejection behind after an abort. */
function complete(wllama: Wllama, params: ChatCompletionParams) {
  return new ReadableStream<ChatCompletionChunk>({
    async start(stream) {
      await wllama.createChatCompletion({
        ...params,
        stream: true,
        onData: (chunk) => stream.enqueue(chunk),
      });
      stream.close();
    },
  });
}

async function* readReply(chunks: AsyncIterable<ChatCompletionChunk>): AsyncIterable<StreamChunk> {
  const calls: { name: string; args: string }[] = [];
  const finish: StreamChunk = { type: "finish" };
  for await (const { choices, usage } of chunks) {
    const [choice] = choices;
    if (choice?.delta.content) yield { type: "text_delta", content: choice.delta.content };
    for (const { index, function: piece } of choice?.delta.tool_calls ?? []) {
      calls[index] ??= { name: "", args: "" };
      calls[index].name += piece?.name ?? "";
      calls[index].args += piece?.arguments ?? "";
    }
    if (choice?.finish_reason) finish.finishReason = choice.finish_reason;
    if (usage) finish.usage = toUsage(usage);
  }
  for (const call of calls) yield { type: "tool_call", ...call };
  yield finish;
}

function toUsage(usage: NonNullable<ChatCompletionChunk["usage"]>): Partial<Usage> {
  const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
  return { input: usage.prompt_tokens, output: usage.completion_tokens, cacheRead };
}

function toParams(request: ChatRequest): ChatCompletionParams {
  const { outputSchema: schema } = request;
  // llama.cpp reads these two, though wllama's types lack them.
  const untyped = { stop: request.stopSequences, stream_options: { include_usage: true } };
  return {
    ...untyped,
    ...toToolParams(request),
    messages: request.messages.map(toMessage),
    temperature: request.temperature,
    top_p: request.topP,
    seed: request.seed,
    max_tokens: request.maxTokens,
    response_format: schema && { type: "json_schema", json_schema: { name: "output", schema } },
  };
}

function toToolParams({ tools, toolChoice }: ChatRequest): Partial<ChatCompletionParams> {
  // llama.cpp cannot be told which tool to call, so it is offered only that one.
  const isNamed = typeof toolChoice === "object";
  const offered = isNamed ? tools.filter(({ name }) => name === toolChoice.name) : tools;
  return {
    // wllama's type for `parameters` is narrower than the JSON Schema that llama.cpp takes.
    tools: offered.map((tool) => ({ type: "function", function: tool as { name: string } })),
    tool_choice: isNamed ? "required" : toolChoice,
  };
}

function toMessage(message: Message): ChatCompletionMessage {
  const content = textOf(message.content);
  if (message.role === "tool") return { role: "tool", content, tool_call_id: message.toolCallId };
  if (message.role !== "assistant") return { role: message.role, content };

  const calls = message.toolCalls?.map(({ id, name, args }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(args) },
  }));
  return { role: "assistant", content, tool_calls: calls };
}

function textOf(content: string | Part[]): string {
  if (typeof content === "string") return content;
  const texts = content.map((part) => {
    if (part.type !== "text")
      throw new Error(`The model in the page reads only text, not ${part.mediaType}.`);
    return part.text;
  });
  return texts.join("\n");
}
