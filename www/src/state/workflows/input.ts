// Values as people type them.

import { type DraftDefinition, readTree, stepsIn } from "./tree";

/** JSON where the text is JSON, and else the text itself. */
export function valueFromText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The reverse of `valueFromText`. */
export function textFromValue(value: unknown): string {
  const isReadAsItIs = typeof value === "string" && value !== "" && valueFromText(value) === value;
  return isReadAsItIs ? value : (JSON.stringify(value, null, 2) ?? "");
}

/** What to tell of a text whose type may not be the one that was meant. */
export function noteOnType(text: string): string | undefined {
  const value = valueFromText(text);
  if (value === text)
    return /^\s*(\{\s*"|\[)/.test(text) ? "This is not valid JSON, so it counts as a text." : undefined;
  if (typeof value === "number") return "This counts as a number. For a text, put quotes around it.";
  return typeof value === "boolean"
    ? `This counts as the value ${value}. For a text, put quotes around it.`
    : undefined;
}

/** An empty value for each field that the steps read, as far as none of them has made it. */
export function sampleInputOf(definition: DraftDefinition): string {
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
