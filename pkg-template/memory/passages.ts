// A passage is kept as ranges of its document's text, so that the text is stored once.

import type { Ranges } from "./backend.js";
import { inEngine } from "./engine.js";

/** As it would be without a byte-order mark, and with line feeds. Stored ranges depend on this. */
export function cleanText(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .replaceAll("\r", "\n");
}

/** `text` is clean. */
export function splitText(text: string): Ranges[] {
  const numbers = inEngine(({ split }) => split(text));
  const passages: Ranges[] = [];
  for (let at = 0; at < numbers.length; ) {
    const headings = numbers[at] as number;
    const end = at + 1 + 2 * (headings + 1);
    passages.push(Array.from(numbers.subarray(at + 1, end)));
    at = end;
  }
  return passages;
}

/** `text` is clean. */
export function passageText(text: string, ranges: Ranges): string {
  const parts: string[] = [];
  for (let at = 0; at < ranges.length; at += 2) parts.push(text.slice(ranges[at], ranges[at + 1]));
  return parts.join("\n\n");
}

/** What is indexed and embedded for each passage. */
export function searchedTexts(document: { text: string; title?: string }, passages: { ranges: Ranges }[]) {
  const text = cleanText(document.text);
  const title = document.title ? `${document.title}\n\n` : "";
  return passages.map(({ ranges }) => title + passageText(text, ranges));
}
