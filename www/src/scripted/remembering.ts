// What the scripted model does with a memory: it quotes the best passage, and saves or forgets a note.

import { MEMORY_TOOLS } from "../agent/memory-tools";
import type { Reply } from "./script";

interface Passage {
  id: string;
  title?: string;
  text: string;
}

interface MemoryCue {
  question: string;
  toolNames: string[];
  lastCall?: string;
  result: string;
}

/** How `recall` and the search tool start what they found. */
export const RETRIEVED_START = "<retrieved>";

const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const PASSAGE = new RegExp(
  `<passage id=(${JSON_STRING})(?: title=(${JSON_STRING}))?>\n(.*?)\n</passage>`,
  "gs",
);
const { search, remember, forget } = MEMORY_TOOLS;

/** Gives nothing unless the question asks to remember or forget, or a search has just ended. */
export function keepNotes(cue: MemoryCue): Reply | undefined {
  const [, verb, fact = ""] = cue.question.match(/^(remember|forget) that\s+(.+)$/is) ?? [];
  if (verb) return verb.toLowerCase() === "remember" ? saveNote(fact, cue) : forgetNote(fact, cue);
  if (cue.lastCall !== search || !cue.result.startsWith(RETRIEVED_START)) return undefined;
  return quoteBest(cue.result);
}

/** Answers from what was recalled, or else searches. Gives nothing if it can do neither. */
export function consultMemory(question: string, recalled: string, toolNames: string[]): Reply | undefined {
  const answer = quoteBest(recalled);
  if (answer || !toolNames.includes(search)) return answer;
  return { calls: [{ name: search, args: { query: question } }] };
}

function saveNote(fact: string, { toolNames, lastCall, result }: MemoryCue): Reply | undefined {
  if (lastCall) return result.startsWith("Saved") ? { text: "I will remember that." } : undefined;
  if (!toolNames.includes(remember)) return askFor(`\`${remember}\``);
  return { calls: [{ name: remember, args: { text: fact } }] };
}

function forgetNote(fact: string, { toolNames, lastCall, result }: MemoryCue): Reply | undefined {
  if (lastCall === forget)
    return result.startsWith("Forgot") ? { text: "I have forgotten that." } : undefined;
  if (!toolNames.includes(search) || !toolNames.includes(forget)) {
    return askFor(`\`${search}\` and \`${forget}\``);
  }
  if (!lastCall) return { calls: [{ name: search, args: { query: fact } }] };

  // A search also finds notes that only share a word with the fact.
  const wanted = fact.toLowerCase().replace(/[.!]+$/, "");
  const note = passagesIn(result).find(({ title, text }) => !title && text.toLowerCase().includes(wanted));
  return note
    ? { calls: [{ name: forget, args: { id: note.id } }] }
    : { text: "I have no note that says so." };
}

function askFor(tools: string): Reply {
  return { text: `For that, switch on ${tools} under **Memory**.` };
}

function quoteBest(retrieved: string): Reply | undefined {
  const [best] = passagesIn(retrieved);
  if (!best) return undefined;
  // As headings, they would stand out more than the answer.
  const text = best.text.replace(/^#+ +(.+)$/gm, "**$1**");
  const source = best.title ? `\`${best.title}\`` : "a note";
  return { text: `I found this in ${source}:\n\n${text.replace(/^/gm, "> ")}` };
}

function passagesIn(retrieved: string): Passage[] {
  return Array.from(retrieved.matchAll(PASSAGE), ([, id = '""', title, text = ""]) => ({
    id: JSON.parse(id),
    title: title && JSON.parse(title),
    text,
  }));
}
