// The official clients of both chat protocols, behind one set of verbs.
//
// Each takes { url, fetch, id, headers, messages } and gives: `say`, `edit`, `regenerate`, `rejoin`, `decide` and `supply`,
// which resolve once the reply has ended; `lines()`, which is what a UI would show; and `errors`.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { HttpAgent } from "@ag-ui/client";
import { EventSchemas, MessageSchema } from "@ag-ui/core/schemas";
import { AbstractChat, DefaultChatTransport, getToolName, isToolUIPart, validateUIMessages } from "ai";

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** What `useChat` wraps, with plain state. */
class Chat extends AbstractChat {
  constructor({ messages = [], ...options }) {
    const state = {
      status: "ready",
      messages,
      pushMessage: (message) => state.messages.push(structuredClone(message)),
      popMessage: () => state.messages.pop(),
      replaceMessage: (index, message) => state.messages.splice(index, 1, structuredClone(message)),
      snapshot: structuredClone,
    };
    super({ ...options, state });
  }
}

export function aiSdkClient({ url, fetch, headers, transport, ...options }) {
  const errors = [];
  const chat = new Chat({
    transport: transport ?? new DefaultChatTransport({ api: url, fetch, headers }),
    onError: (error) => errors.push(error.message),
    ...options,
  });
  const calls = () => chat.messages.flatMap((message) => message.parts).filter(isToolUIPart);
  const questions = () => chat.messages.filter((message) => message.role === "user");

  return {
    chat,
    errors,
    messages: () => chat.messages,
    say: (text) => chat.sendMessage({ text }),
    edit: (index, text) => chat.sendMessage({ text, messageId: questions()[index].id }),
    regenerate: () => chat.regenerate(),
    rejoin: () => chat.resumeStream(),
    async decide(approved, reason) {
      for (const { approval } of calls().filter((call) => call.state === "approval-requested")) {
        await chat.addToolApprovalResponse({ id: approval.id, approved, reason });
      }
      await chat.sendMessage();
    },
    async supply(toolCallId, output) {
      const failure = output instanceof Error && { state: "output-error", errorText: output.message };
      await chat.addToolOutput({ toolCallId, output, ...failure });
      await chat.sendMessage();
    },
    lines: () => chat.messages.flatMap(({ role, parts }) => parts.flatMap((part) => uiLines(role, part))),
  };
}

function uiLines(role, part) {
  if (part.type === "text") return [`${role}: ${part.text}`];
  if (part.type === "reasoning") return [`reasoning: ${part.text}`];
  if (!isToolUIPart(part)) return [];
  const outcomes = {
    "approval-requested": " ?",
    "output-available": ` = ${asText(part.output)}`,
    "output-error": ` = ${part.errorText}`,
    "output-denied": " = denied",
  };
  return [`${getToolName(part)} ${asText(part.input)}${outcomes[part.state] ?? ""}`];
}

function agUiClient({ url, fetch, headers, id, messages, interrupts = [] }) {
  const errors = [];
  const events = [];
  const agent = new HttpAgent({ url, fetch, headers, threadId: id, initialMessages: messages });
  agent.pendingInterrupts = interrupts;

  async function run(resume) {
    const subscriber = {
      onEvent: ({ event }) => void events.push(event),
      onRunErrorEvent: ({ event }) => void errors.push(`${event.code}: ${event.message}`),
      // Keeps the client from logging the failure and throwing it.
      onRunFailed({ error }) {
        errors.push(error.message);
        return { stopPropagation: true };
      },
    };
    await agent.runAgent({ resume }, subscriber);
    for (const event of events) EventSchemas.parse(event);
  }

  function sendAfter(kept, message) {
    const resume = agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: "cancelled" }));
    agent.setMessages([...kept, message]);
    return run(resume);
  }

  function askAgain(index, change) {
    const question = agent.messages.filter((message) => message.role === "user").at(index);
    return sendAfter(agent.messages.slice(0, agent.messages.indexOf(question)), { ...question, ...change });
  }

  return {
    agent,
    errors,
    events,
    messages: () => agent.messages,
    say: (content) => sendAfter(agent.messages, { id: randomUUID(), role: "user", content }),
    edit: (index, content) => askAgain(index, { content }),
    regenerate: () => askAgain(-1),
    async rejoin() {
      const post = agent.fetch;
      agent.fetch = () => fetch(`${url}/${encodeURIComponent(id)}/stream`, { headers });
      await run().finally(() => {
        agent.fetch = post;
      });
    },
    decide(approved, reason) {
      const payload = { approved, reason };
      return run(agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: "resolved", payload })));
    },
    supply(toolCallId, output) {
      const outcome =
        output instanceof Error ? { content: "", error: output.message } : { content: asText(output) };
      return sendAfter(agent.messages, { id: randomUUID(), role: "tool", toolCallId, ...outcome });
    },
    lines: () => agent.messages.flatMap((message) => agUiLines(message, agent)),
  };
}

function agUiLines({ role, content, toolCalls = [] }, { messages, pendingInterrupts }) {
  if (role === "tool") return [];
  const calls = toolCalls.map(({ id, function: called }) => {
    const [result, ...repeats] = messages.filter((message) => message.toolCallId === id);
    assert.deepEqual(repeats, [], "a call has several results");
    const text = result?.content.startsWith?.("This call was denied") ? "denied" : result?.content;
    const question = pendingInterrupts.some(({ toolCallId }) => toolCallId === id) ? " ?" : "";
    return `${called.name} ${called.arguments}${result ? ` = ${result.error ?? asText(text)}` : question}`;
  });
  return [...(content ? [`${role}: ${asText(content)}`] : []), ...calls];
}

/** `check` throws unless the client's own schema accepts the messages. `body` is a request as the client makes it. */
export const PROTOCOLS = {
  "ai-sdk": {
    connect: aiSdkClient,
    check: (messages) => messages.length === 0 || validateUIMessages({ messages }),
    message: (id, role, text) => ({ id, role, parts: [{ type: "text", text }] }),
    body: (id, messages) => ({ id, messages, trigger: "submit-message" }),
  },
  "ag-ui": {
    connect: agUiClient,
    check: (messages) => MessageSchema.array().parse(messages),
    message: (id, role, content) => ({ id, role, content }),
    body: (threadId, messages) => ({ threadId, runId: "run", messages, tools: [], context: [] }),
  },
};
