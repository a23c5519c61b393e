/** A piece of a message: text, an image or a file. An image or a file needs either `data` or `url`. */
export type Part =
  | { type: "text"; text: string }
  | {
      type: "image" | "file";
      mediaType: string;
      /** Bytes or base64. When you read the message back from a context, it is always base64. */
      data?: Uint8Array | string;
      /** The URL is passed to the provider. agentfold never downloads it. */
      url?: string;
      name?: string;
    };

/** A model's request to run a tool. */
export interface ToolCall {
  /** The provider's id for the call. If that is empty or already in use, agentfold generates one. */
  id: string;
  name: string;
  /**
   * The arguments as an object. If the model wrote something that is not a JSON object, or that JavaScript
   * cannot represent exactly, this is the model's text.
   */
  args: unknown;
}

/** A page or a document that an answer draws on. It is for your UI, and no model receives it. */
export interface Source {
  url?: string | undefined;
  title?: string | undefined;
  /** Your own id for it, or the provider's id of a file. */
  id?: string | undefined;
  /** The passage that was used. */
  text?: string | undefined;
}

/** One use of a tool that the provider runs itself, such as a web search. */
export interface ProviderCall {
  id: string;
  /** Such as `"web_search"`. */
  name: string;
  /** A call that waits for one of your tools is still `"running"` when its reply ends, and ends in a later step. */
  status: "running" | "completed" | "failed";
  /** What it was asked to do, such as its query or its code, once the provider has said that. */
  args?: unknown;
}

/** What the provider calls one of its replies. Each field is there if the provider gave it. */
export interface ResponseInfo {
  /** The reply's id. */
  id?: string | undefined;
  /** The model that served the request, which may be more exact than the name that you asked for. */
  model?: string | undefined;
  /** The id from the response's headers, which the provider's support asks for. */
  requestId?: string | undefined;
}

/** One label, or several. */
export type Scope = string | readonly string[];

interface Labelled {
  /** The message is sent only to models that have all of these scopes in `allowScopes`. */
  scopes?: string[];
}

/** Instructions that are saved in the context. An agent's `system` option is not saved. */
export interface SystemMessage extends Labelled {
  role: "system";
  content: string | Part[];
}

/** A message from the user, or the summary that a fold wrote. */
export interface UserMessage extends Labelled {
  role: "user";
  content: string | Part[];
}

/** A model's reply, with its text and its tool calls. */
export interface AssistantMessage extends Labelled {
  role: "assistant";
  content: string;
  toolCalls?: ToolCall[];
  /** The model's reasoning, if the provider shows it. */
  reasoning?: string;
  /**
   * Data that the provider needs in later requests, such as signatures. If you copy the message, keep this
   * field unchanged.
   */
  native?: unknown;
  /** The sources that hooks gave for this reply, and then those that the provider found or cited. */
  sources?: Source[];
  /** The images and files that the model made. */
  files?: Part[];
}

/** The result of one tool call. */
export interface ToolMessage extends Labelled {
  role: "tool";
  toolCallId: string;
  content: string | Part[];
  isError?: boolean;
  /** The sources that the tool cited. */
  sources?: Source[];
}

/** One message of a conversation. It has the same form for every provider. */
export type Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

/** Token counts, as reported by the providers. */
export interface Usage {
  /** All input tokens, including `cacheRead` and `cacheWrite`. */
  input: number;
  /** All output tokens, including `reasoning`. */
  output: number;
  cacheRead: number;
  cacheWrite: number;
  reasoning: number;
  /** The cost, if the model has a `price`. */
  cost?: number;
}

/** Why the model ended its reply. `"length"` means that it reached its token limit. */
export type FinishReason = "stop" | "tool_calls" | "length" | "refusal" | "content_filter" | "other";
