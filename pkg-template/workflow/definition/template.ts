// Templates: JSON whose strings hold placeholders, such as `{{input.items[0].name}}`. A placeholder only reads, and
// what it reads is never searched for more placeholders.

import { isObject } from "../../bridge/encode.js";
import { failOnData, quote, refuse } from "./faults.js";

/** What placeholders can read, by their first word. */
export type Roots = Record<string, unknown>;

/** Gives `undefined` only if all of it is one optional placeholder whose value is missing. */
type Template = (roots: Roots) => unknown;

interface Placeholder {
  source: string;
  /** The root's name, and then the keys. */
  keys: string[];
  isOptional: boolean;
}

const ESCAPE = "{{{{";
/** The escape, or an opening with all up to its closing. Of three braces, the first is plain. */
const PLACEHOLDER = /(\{\{\{\{|\{\{(?!\{)[^{}]*(?:\}\})?)/;
const ROOT = /^\w+/;
const KEY = /\.([\p{L}\p{M}\p{N}_$@-]+)|\[(\d+)\]|\["([^"]*)"\]/guy;

/** With `mayBeMissing`, every placeholder is optional. */
export function readTemplate(
  template: unknown,
  path: string,
  roots: string[],
  mayBeMissing = false,
): Template {
  const read = (part: unknown, suffix: string) => readTemplate(part, path + suffix, roots, mayBeMissing);
  if (Array.isArray(template)) {
    const items = template.map((item, index) => read(item, `[${index}]`));
    return (values) => items.map((item) => item(values) ?? null);
  }
  if (isObject(template)) {
    const fields = Object.entries(template).map(([key, field]) => [key, read(field, `.${key}`)] as const);
    return (values) => {
      const filled = fields.map(([key, field]) => [key, field(values)]);
      return Object.fromEntries(filled.filter(([, value]) => value !== undefined));
    };
  }
  if (typeof template !== "string") return () => template;

  const parts = splitText(template).map((part) => readPart(part, path, roots));
  const fill = (part: string | Placeholder, values: Roots) =>
    typeof part === "string" ? part : lookUp(part, values, path, mayBeMissing);
  const [only] = parts;
  if (only !== undefined && parts.length === 1) return (values) => fill(only, values);
  return (values) => parts.map((part) => toText(fill(part, values))).join("");
}

export function hasPlaceholder(template: unknown): boolean {
  if (typeof template === "string") return splitText(template).some(isPlaceholder);
  return typeof template === "object" && template !== null && Object.values(template).some(hasPlaceholder);
}

/** Whether the template can give anything but a text. */
export function isOnePlaceholder(template: unknown): boolean {
  return typeof template === "string" && splitText(template).length === 1 && hasPlaceholder(template);
}

export function toText(value: unknown): string {
  if (value == null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** White space around a lone placeholder does not make a text of its value. */
function splitText(text: string): string[] {
  const parts = text.split(PLACEHOLDER).filter(Boolean);
  const filled = parts.filter((part) => part.trim());
  return filled.length === 1 && filled.every(isPlaceholder) ? filled : parts;
}

function isPlaceholder(part: string): boolean {
  return part.startsWith("{{") && part !== ESCAPE;
}

function readPart(source: string, path: string, roots: string[]): string | Placeholder {
  if (source === ESCAPE) return "{{";
  if (!isPlaceholder(source)) return source;

  const inside = source.slice("{{".length, -"}}".length).trim();
  const isOptional = inside.endsWith("?");
  const reference = isOptional ? inside.slice(0, -1).trimEnd() : inside;
  const root = ROOT.exec(reference)?.[0] ?? "";
  const steps = [...reference.slice(root.length).matchAll(KEY)];
  const isWhole = source.endsWith("}}") && root + steps.map(([step]) => step).join("") === reference;
  if (!isWhole || !roots.includes(root)) {
    refuse(path, `has ${quote(source)}, which is no placeholder. ${adviceFor(root, roots)}`);
  }
  const keys = steps.map(([, name, index, quoted]) => name ?? index ?? quoted ?? "");
  return { source, keys: [root, ...keys], isOptional };
}

function adviceFor(root: string, roots: string[]): string {
  if (root === "item" && !roots.includes(root)) return "Within a map's step, the item is {{input}}";
  const forms = roots.map((name) => `{{${name}}}`).join(", ");
  return `Write ${forms} or a field, as in {{${roots[0]}.list[0]["first name"]}}. For plain braces, write ${ESCAPE}`;
}

function lookUp(
  { source, keys, isOptional }: Placeholder,
  roots: Roots,
  path: string,
  mayBeMissing: boolean,
): unknown {
  let value: unknown = roots;
  for (const [depth, key] of keys.entries()) {
    // Only what the data itself holds, so `constructor` leads nowhere. A list and a text hold their `length`.
    if (value === null || !Object.hasOwn(Object(value), key)) {
      if (isOptional || mayBeMissing) return undefined;
      const found = isObject(value) ? `has only ${quote(Object.keys(value))}` : `is ${quote(value)}`;
      failOnData(path, `reads ${source}, but ${keys.slice(0, depth).join(".")} ${found}`);
    }
    value = (value as Roots)[key];
  }
  return value;
}
