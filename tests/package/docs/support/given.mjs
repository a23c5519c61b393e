// What the tests of several pages give to their examples.

import { API_KEY, callBlock, claudeReply, claudeSays } from "../../support/ai-sdk.mjs";

export { API_KEY, claudeSays };

/** The first bytes of a PNG file. */
export const PNG = Buffer.from("89504e470d0a1a0a", "hex");

export function claudeCalls(name, args, usage) {
  return claudeReply([callBlock("call_1", name, JSON.stringify(args))], { reason: "tool_use", usage });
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
    return hasResult ? claudeSays(textsSent(request).at(-1)) : claudeCalls(name, args);
  };
}

export function contentsOf({ messages }) {
  return messages.map(({ content }) => content);
}

/** A script that renders the `Chat` of an example, under StrictMode. */
export function mountChat(fileName) {
  return `
    import { createElement, StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import { Chat } from "./${fileName}";

    const container = document.body.appendChild(document.createElement("div"));
    createRoot(container).render(createElement(StrictMode, null, createElement(Chat, { id: "chat" })));`;
}
