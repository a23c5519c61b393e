// Works out what a list shows of a conversation from its records.

import type { IndexEntry, OpenLog } from "../bridge/store-extras.js";
import type { Message, Part } from "../types/messages.js";
import { groupOf } from "./log-ids.js";
import { lastDateIn, parseRecord } from "./records.js";
import { titleFromText } from "./title.js";

/** This many records with no run after them are an imported history, of which the rest need not be read. */
const LONGEST_INPUT = 100;

/** The entry of a log that ends in `records` and had `title` before them, unless they give nothing to list. */
export function entryAfter(logId: string, records: string[], title?: string): IndexEntry | undefined {
  const updatedAt = groupOf(logId) === undefined ? undefined : lastDateIn(records);
  return updatedAt === undefined ? undefined : { logId, updatedAt, title: title ?? titleIn(records) };
}

/** Takes no more of `records` than it needs. */
export function titleIn(records: Iterable<string>): string | undefined {
  const search = new TitleSearch();
  for (const record of records) {
    if (search.add(record)) break;
  }
  return search.title;
}

export async function titleOfLog(log: OpenLog): Promise<string | undefined> {
  const search = new TitleSearch();
  let sinceTitle = 0;
  for (let position = 0; position < log.length && sinceTitle < LONGEST_INPUT; position++) {
    if (search.add(await log.at(position))) break;
    sinceTitle = search.title ? sinceTitle + 1 : 0;
  }
  return search.title;
}

/** A message is stored before the start of its run, and only that tells whether the user or the server wrote it. */
class TitleSearch {
  #found: { title: string | undefined; position: number } | undefined;

  get title(): string | undefined {
    return this.#found?.title;
  }

  /** Gives whether the title is settled. */
  add(text: string): boolean {
    const mayMatter = text.includes('"run_start"') || (!this.title && text.includes('"user"'));
    const record = mayMatter ? parseRecord(text) : undefined;
    if (!record || record.lane) return false;

    const position = Number.parseInt(record.id, 10);
    if (!this.title) {
      const messages = record.kind === "message" ? [record.message] : record.block?.input;
      this.#found = { title: titleOfMessages(messages), position };
    }
    if (record.kind !== "run_start") return false;
    const isInput = (this.#found?.position ?? 0) >= (record.inputStart ?? 0);
    if (record.fromServer && isInput) this.#found = undefined;
    return this.title !== undefined;
  }
}

function titleOfMessages(messages: (Message | undefined)[] | undefined): string | undefined {
  if (!Array.isArray(messages)) return undefined;
  const contents = messages.map((message) => (message?.role === "user" ? message.content : ""));
  return contents.flatMap(textsOf).map(titleFromText).find(Boolean);
}

/** What a message could be named after, best first. */
function textsOf(content: string | Part[]): string[] {
  if (!Array.isArray(content)) return [String(content ?? "")];
  const words = content.map((part) => (part?.type === "text" ? part.text : ""));
  const file = content.find((part) => part?.type === "image" || part?.type === "file");
  if (!file || file.type === "text") return [words.join(" ")];
  return [words.join(" "), String(file.name ?? ""), file.type === "image" ? "Image" : "File"];
}
