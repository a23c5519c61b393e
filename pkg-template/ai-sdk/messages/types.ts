// The AI SDK's `ModelMessage`, in shapes that fit the types of the `ai` package.

/** A message of AI SDK 5, 6 or 7. The rest is checked when it is read. */
export interface GivenModelMessage {
  readonly role: "system" | "user" | "assistant" | "tool";
  readonly content: string | readonly object[];
}

export type Json = null | string | number | boolean | Json[] | { [key: string]: Json };

/** What the AI SDK has no field for. Each provider package reads only the options under its own name. */
export interface Extras {
  providerOptions?: { agentfold: Record<string, Json> };
}

/** What `toModelMessages` writes. It fits the `ModelMessage` type of AI SDK 7. */
export type AiSdkMessage = Extras &
  (
    | { role: "system"; content: string }
    | { role: "user"; content: string | UserPart[] }
    | { role: "assistant"; content: string | ReplyPart[] }
    | { role: "tool"; content: ResultPart[] }
  );

export type UserPart =
  { type: "text"; text: string } | { type: "file"; mediaType: string; data: string; filename?: string };

export type ReplyPart =
  | UserPart
  | { type: "reasoning"; text: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: unknown };

export type ResultPart = Extras & {
  type: "tool-result";
  toolCallId: string;
  toolName: string;
  output:
    | { type: "text"; value: string }
    | { type: "error-text"; value: string }
    | { type: "json"; value: Json }
    | { type: "error-json"; value: Json }
    | { type: "content"; value: OutputPart[] };
};

export type OutputPart =
  | { type: "text"; text: string }
  | {
      type: "file";
      mediaType: string;
      data: { type: "data"; data: string } | { type: "url"; url: URL };
      filename?: string;
    };
