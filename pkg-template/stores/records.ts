// What the stores know of the records in docs/reference/format.md. A log may hold any other text too.

import type { Message } from "../types/messages.js";

interface Note {
  name: string;
  /** Absent if the note was removed. */
  text?: string | undefined;
}

interface StoredRecord {
  id: string;
  parent: string;
  date: number;
  kind: string;
  lane?: string;
  message?: Message;
  inputStart?: number;
  fromServer?: boolean;
  block?: { input?: Message[] };
  note?: Note;
}

const TAG_BYTES = 6;

export function parseRecord(text: string): StoredRecord | undefined {
  if (!text.startsWith("{")) return undefined;
  try {
    const record = JSON.parse(text) as StoredRecord;
    const isRecord = typeof record.id === "string" && typeof record.kind === "string";
    return isRecord && Number.isSafeInteger(record.date) ? record : undefined;
  } catch {
    return undefined;
  }
}

/** The date of the last record that is part of a conversation, which a note is not. */
export function lastDateIn(records: string[]): number | undefined {
  for (let position = records.length - 1; position >= 0; position--) {
    const record = parseRecord(records[position] as string);
    if (record && !record.note) return record.date;
  }
  return undefined;
}

/** Whether it may be of a reply with files that the model made. Such a record is too large to parse for that. */
export function mayHaveMadeFiles(text: string): boolean {
  return text.includes('"files":[{"type":');
}

export function noteOf(text: string): Note | undefined {
  // This spares parsing nearly every other record.
  return text.includes('"note"') ? parseRecord(text)?.note : undefined;
}

export function noteIn(log: string[], name: string): string | undefined {
  for (let position = log.length - 1; position >= 0; position--) {
    const note = noteOf(log[position] as string);
    if (note?.name === name) return note.text;
  }
  return undefined;
}

/** The record that adds `note` to `log`. It moves the head to where it already is, so it changes no history. */
export function noteRecord(log: string[], note: Note): string {
  const last = parseRecord(log.at(-1) ?? "");
  const parent = (last?.kind === "head" ? last.parent : last?.id) ?? "root";
  // The core compares ids as it writes them, which is without leading zeros.
  const id = `${log.length}-${randomTag().toString(16)}`;
  return JSON.stringify({ version: 1, id, parent, date: Date.now(), kind: "head", note });
}

/** A whole number of 48 random bits. */
export function randomTag(): number {
  return crypto.getRandomValues(new Uint8Array(TAG_BYTES)).reduce((tag, byte) => tag * 256 + byte, 0);
}
