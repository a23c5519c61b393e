// Values as people type them.

import { type Draft, readTree, stepsIn } from "./tree";

/** JSON where the text is JSON, and else the text itself. Throws if it starts as JSON does, and is none. */
export function valueFromText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/^\s*(\{\s*["}]|\[)/.test(text))
      throw new Error(`This is not valid JSON: ${(error as Error).message}`);
    return text;
  }
}

/** The reverse of `valueFromText`. */
export function textFromValue(value: unknown): string {
  if (typeof value === "string" && isReadAsItIs(value)) return value;
  return JSON.stringify(value, null, 2) ?? "";
}

/** An empty value for each field that the steps read, as far as none of them has made it. */
export function sampleInputOf(definition: Draft): string {
  const fields = new Map<string, string>();
  const steps = readTree(definition).steps;
  const saved = stepsIn({ id: "", steps }).map(({ fields }) => fields.saveAs);
  for (const { type, fields: own, columns } of steps) {
    const text = JSON.stringify([own, type === "map" ? [] : columns]);
    for (const [, name = ""] of text.matchAll(/\{\{\s*input\.(\w+)/g)) {
      if (!saved.includes(name)) fields.set(name, "");
    }
    if (!own.saveAs) break;
  }
  return textFromValue(Object.fromEntries(fields));
}

function isReadAsItIs(text: string): boolean {
  try {
    return text !== "" && valueFromText(text) === text;
  } catch {
    return false;
  }
}
