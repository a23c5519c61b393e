// What the tests of several pages give to their examples.

import { callBlock, claudeReply } from "../../support/ai-sdk.mjs";

export { claudeSays } from "../../support/ai-sdk.mjs";

export const API_KEY = "sk-example-0123456789";

/** The first bytes of a PNG file. */
export const PNG = Buffer.from("89504e470d0a1a0a", "hex");

export function claudeCalls(name, args, usage) {
  return claudeReply([callBlock("call_1", name, JSON.stringify(args))], { reason: "tool_use", usage });
}

export function claudeStreams(...pieces) {
  const deltas = pieces.map((text) => ({ type: "text_delta", text }));
  return [{ type: "text", text: "" }, ...deltas];
}

/** The texts of a request to Claude, tool results included, in order. */
export function textsSent({ body }) {
  const textsOf = (content) => {
    if (typeof content === "string") return [content];
    return content.flatMap((block) => block.text ?? textsOf(block.content ?? []));
  };
  return body.messages.flatMap(({ content }) => textsOf(content));
}

/** A reply for any request to Claude: it makes one call, and then repeats the call's result. */
export function callsThenRepeats(name, args) {
  return (request) => {
    const hasResult = JSON.stringify(request.body.messages.at(-1)).includes('"tool_result"');
    return hasResult ? claudeReply([claudeStreams(textsSent(request).at(-1))]) : claudeCalls(name, args);
  };
}

export function contentsOf({ messages }) {
  return messages.map(({ content }) => content);
}
