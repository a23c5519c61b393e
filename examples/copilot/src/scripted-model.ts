// Stands in for a model, so that the example needs no key. Delete this file once model.ts has a real one.

import type { Message, ModelAdapter, StreamChunk } from "agentfold";
import type { Task } from "./tasks";

type Reply = string | { name: string; args: object };
type Passage = { id: string; text: string; isNote: boolean };

const WORD_MS = 25;
const HELP =
  "I am a script, and not a real model. Ask me to add a task, to finish one, to say what is left, or to clear the finished ones. " +
  "I can also answer from the help pages, and remember or forget a preference.";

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
  // Each `recall` that finds something adds a user message at the end, which the user did not write.
  const asked = messages.findLastIndex((message) => message.role === "user" && !isRecalled(message));
  const request = String(messages[asked]?.content).trim();
  const recalled = messages.filter(isRecalled).flatMap(({ content }) => readPassages(String(content)));
  const results = messages.slice(asked).filter((message) => message.role === "tool");
  if (results.some(({ isError }) => isError)) return "All right, I have changed nothing.";
  const [first, second] = results.map(({ content }) => String(content));

  const fact = request.match(/^remember\s+(?:that\s+)?(.+)/i)?.[1];
  if (fact) return first ? "I will remember that." : { name: "memory_remember", args: { text: fact } };

  const topic = request.match(/^forget\s+(?:(?:that|about|the|my)\s+)*(.+?)\.?$/i)?.[1];
  if (topic) {
    if (!first) return { name: "memory_search", args: { query: topic } };
    return second ? "I have forgotten that." : forget(readPassages(first), topic);
  }

  const title = request.match(/^add\s+(.+)/i)?.[1];
  if (title) {
    if (!first) return { name: "add_task", args: { title } };
    const related = recalled.filter(({ text }) =>
      title.split(" ").some((it) => it.length > 3 && text.includes(it)),
    );
    return [first, ...quoteNotes(related)].join("\n");
  }

  if (!/^(finish|clear|what is left)\b/i.test(request)) return answer(recalled, request);
  if (!first) return { name: "list_tasks", args: {} };
  return second ?? actOn(JSON.parse(first), request.toLowerCase());
}

function isRecalled({ role, content }: Message): boolean {
  return role === "user" && String(content).startsWith("<retrieved>");
}

function readPassages(quoted: string): Passage[] {
  const matches = quoted.matchAll(/<passage id="(.+?)".*>\n([\s\S]*?)\n<\/passage>/g);
  return Array.from(matches, ([, id = "", text = ""]) => ({ id, text, isNote: id.startsWith("note-") }));
}

function quoteNotes(passages: Passage[]): string[] {
  return passages.filter(({ isNote }) => isNote).map(({ text }) => `You told me: ${text}`);
}

function answer(recalled: Passage[], request: string): string {
  const notes = quoteNotes(recalled).join("\n");
  if (/^what do you (know|remember)\b/i.test(request)) return notes || "I have no note about that.";
  const page = recalled.find(({ isNote }) => !isNote);
  const withoutHeadings = page?.text.replace(/^#.*\n+/gm, "");
  return withoutHeadings || HELP;
}

function forget(found: Passage[], topic: string): Reply {
  // A search also finds notes that are only similar.
  const note = found.find(({ text }) => text.toLowerCase().includes(topic.toLowerCase()));
  return note ? { name: "memory_forget", args: { id: note.id } } : "I have no note about that.";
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
