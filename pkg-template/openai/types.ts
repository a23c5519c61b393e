// The messages of OpenAI's Chat Completions API, in shapes that fit the types of the `openai` package.

/** Any message of a request or a response. The rest is checked when it is read. */
export interface GivenOpenAIMessage {
  readonly role: "system" | "developer" | "user" | "assistant" | "tool" | "function";
  readonly content?: string | readonly object[] | null | undefined;
}

/** What `toOpenAIMessages` writes. It fits the `ChatCompletionMessageParam` type of the `openai` package. */
export type OpenAIMessage =
  | { role: "system"; content: string }
  | { role: "user"; content: string | OpenAIPart[] }
  | OpenAIReply
  | { role: "tool"; tool_call_id: string; content: string };

export interface OpenAIReply {
  role: "assistant";
  content: string | null;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  reasoning_content?: string;
  reasoning?: string;
}

export type OpenAIPart =
  | { type: "text"; text: string }
  | { type: "image_url"; image_url: { url: string } }
  | { type: "input_audio"; input_audio: { data: string; format: "wav" | "mp3" } }
  | { type: "file"; file: { filename: string; file_data: string } };
