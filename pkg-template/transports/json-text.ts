// Reads and edits JSON as text. Parsing and writing it again would round large numbers and reorder keys.

import { type Fields, isObject } from "../bridge/encode.js";

/** For looking at a payload. Anything but an object has no fields, and is left for the core to refuse. */
export function parseFields(json: string): Fields {
  try {
    return fieldsOf(JSON.parse(json));
  } catch {
    return {};
  }
}

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

/** The text of each item of an array, or of each `"key":value` of an object. The JSON must be valid. */
export function splitJson(json: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') {
      at = closingQuote(json, at);
    } else if (character === "{" || character === "[") {
      depth += 1;
      if (depth === 1) start = at + 1;
    } else if (character === "}" || character === "]" || character === ",") {
      if (depth === 1) {
        parts.push(json.slice(start, at).trim());
        start = at + 1;
      }
      if (character !== ",") depth -= 1;
    }
  }
  return parts.filter((part) => part !== "");
}

/** The text of each of an object's values, by its key. */
export function readMembers(json: string): Map<string, string> {
  const members = new Map<string, string>();
  for (const member of splitJson(json)) {
    const keyEnd = closingQuote(member, 0) + 1;
    members.set(JSON.parse(member.slice(0, keyEnd)), member.slice(member.indexOf(":", keyEnd) + 1).trim());
  }
  return members;
}

/** A member whose text is `undefined` is left out. Of two with one key, the later counts. */
export function writeMembers(members: Iterable<[string, string | undefined]>): string {
  const present = [...new Map(members)].filter(([, value]) => value !== undefined);
  return `{${present.map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(",")}}`;
}

/** The object with these members set, or removed where they are `undefined`. */
export function withMembers(json: string, changes: Record<string, string | undefined>): string {
  return writeMembers([...readMembers(json), ...Object.entries(changes)]);
}

function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - backslashes - 1] === "\\") backslashes += 1;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
