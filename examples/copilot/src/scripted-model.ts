// Stands in for a model, so that the example needs no key. Delete this file once model.ts has a real one.

import type { Message, ModelAdapter, StreamChunk } from "agentfold";
import type { Task } from "./tasks";

type Reply = string | { name: string; args: object };

const WORD_MS = 25;
const HELP =
  "I am a script, and not a real model. Ask me to add a task, to finish one, to say what is left, or to clear the finished ones.";

export const scriptedModel: ModelAdapter = {
  async *chatStream({ messages }): AsyncIterable<StreamChunk> {
    const reply = replyTo(messages);
    if (typeof reply !== "string") return yield { type: "tool_call", ...reply };
    for (const word of reply.split(/(?<= )/)) {
      await new Promise((resolve) => setTimeout(resolve, WORD_MS));
      yield { type: "text_delta", content: word };
    }
  },
};

function replyTo(messages: Message[]): Reply {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const request = String(messages[asked]?.content).trim();
  const results = messages.slice(asked).filter((message) => message.role === "tool");
  if (results.some(({ isError }) => isError)) return "All right, I have changed nothing.";
  const [first, second] = results.map(({ content }) => String(content));

  const title = request.match(/^add\s+(.+)/i)?.[1];
  if (title) return first ?? { name: "add_task", args: { title } };
  if (!/^(finish|clear|what)\b/i.test(request)) return HELP;
  if (!first) return { name: "list_tasks", args: {} };
  return second ?? actOn(JSON.parse(first), request.toLowerCase());
}

function actOn(tasks: Task[], request: string): Reply {
  const open = tasks.filter(({ isDone }) => !isDone);
  if (request.startsWith("clear")) {
    const titles = tasks.filter(({ isDone }) => isDone).map(({ title }) => title);
    return titles.length > 0 ? { name: "delete_tasks", args: { titles } } : "No task is finished yet.";
  }
  if (request.startsWith("finish")) {
    const wanted = request.replace("finish", "").trim();
    const task = open.find(({ title }) => title.toLowerCase().includes(wanted));
    return task ? { name: "finish_task", args: { title: task.title } } : "I found no such task.";
  }
  return open.length > 0
    ? `Still to do:\n${open.map(({ title }) => `• ${title}`).join("\n")}`
    : "Nothing is left.";
}
