// Writes JSON Schemas as TypeScript types. What a type cannot say goes into a comment, so that the model still sees it.

import { type Fields, isObject } from "../bridge/encode.js";

/** A type, with the operator at its top, which decides where it needs parentheses. */
interface Type {
  text: string;
  operator?: "|" | "&";
}

/** The schema that `$ref`s start from, with the aliases that its parts have been given. */
interface Document {
  root: unknown;
  name: string;
  aliases: Map<unknown, string>;
}

const UNKNOWN: Type = { text: "unknown" };
const NEVER: Type = { text: "never" };
const NOTED_KEYWORDS = [
  ...["default", "examples", "format", "pattern", "minLength", "maxLength", "deprecated"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["minItems", "maxItems", "uniqueItems"],
];

export class TypeWriter {
  /** The text of each alias, by its name. A `$ref` becomes one, since it may be recursive or used many times. */
  readonly #aliases = new Map<string, string>();

  /** `name` is for an alias of the whole schema, and `indent` that of the line on which the type begins. */
  write(schema: unknown, name: string, indent: string): string {
    return this.#typeOf(schema, { root: schema, name, aliases: new Map() }, indent).text;
  }

  aliases(): string[] {
    return [...this.#aliases.values()];
  }

  #typeOf(schema: unknown, document: Document, indent: string): Type {
    if (!isObject(schema)) return schema === false ? NEVER : UNKNOWN;
    const typesOf = (list: unknown) => toArray(list).map((item) => this.#typeOf(item, document, indent));
    const parts = [this.#ownType(schema, document, indent), ...typesOf(schema.allOf)];
    if (typeof schema.$ref === "string") parts.push(this.#aliasFor(schema.$ref, document));
    if (schema.anyOf) parts.push(union(typesOf(schema.anyOf)));
    if (schema.oneOf) parts.push(union(typesOf(schema.oneOf)));
    const type = intersection(parts);
    return schema.nullable === true ? union([type, { text: "null" }]) : type;
  }

  #ownType(schema: Fields, document: Document, indent: string): Type {
    if ("const" in schema) return literal(schema.const);
    if (Array.isArray(schema.enum)) return union(schema.enum.map(literal));
    const names = toArray(schema.type ?? impliedType(schema));
    if (names.length === 0) return UNKNOWN;
    return union(names.map((name) => this.#namedType(name, schema, document, indent)));
  }

  #namedType(name: unknown, schema: Fields, document: Document, indent: string): Type {
    switch (name) {
      case "object":
        return this.#objectType(schema, document, indent);
      case "array":
        return this.#arrayType(schema, document, indent);
      case "integer":
        return { text: "number" };
      case "string":
      case "number":
      case "boolean":
      case "null":
        return { text: name };
      default:
        return UNKNOWN;
    }
  }

  #objectType(schema: Fields, document: Document, indent: string): Type {
    const [inner, required] = [`${indent}  `, toArray(schema.required)];
    const members = Object.entries(Object(schema.properties)).map(([name, property]) => {
      const key = `${propertyName(name)}${required.includes(name) ? "" : "?"}`;
      return `${comment(notesOn(property), inner)}${inner}${key}: ${this.#typeOf(property, document, inner).text};\n`;
    });
    const isOpen = !schema.properties && schema.additionalProperties !== false;
    const others = [...Object.values(Object(schema.patternProperties)), schema.additionalProperties].filter(
      Boolean,
    );
    if (others.length > 0 || isOpen) {
      // Beside named members, TypeScript wants a type that they have too.
      const isTyped = members.length === 0 && others.length > 0;
      const type = isTyped ? union(others.map((other) => this.#typeOf(other, document, inner))) : UNKNOWN;
      members.push(`${inner}[key: string]: ${type.text};\n`);
    }
    return { text: members.length === 0 ? "{}" : `{\n${members.join("")}${indent}}` };
  }

  #arrayType(schema: Fields, document: Document, indent: string): Type {
    // Draft 7 has a tuple's items where later drafts have the rest.
    const isOldTuple = Array.isArray(schema.items);
    const first = toArray(isOldTuple ? schema.items : schema.prefixItems);
    const rest = isOldTuple ? schema.additionalItems : schema.items;
    const list = `${enclosed(this.#typeOf(rest, document, indent))}[]`;
    if (first.length === 0) return { text: list };
    const items = first.map((item) => this.#typeOf(item, document, indent).text);
    const isClosed = rest === false || schema.maxItems === first.length;
    return { text: `[${(isClosed ? items : [...items, `...${list}`]).join(", ")}]` };
  }

  #aliasFor(reference: string, document: Document): Type {
    const path = pathOf(reference);
    const target = path?.reduce<unknown>((parent, key) => Object(parent)[key], document.root);
    if (!isObject(target)) return target === false ? NEVER : UNKNOWN;
    let name = document.aliases.get(target);
    if (name === undefined) {
      name = this.#unusedName(path?.at(-1) ?? document.name);
      document.aliases.set(target, name);
      // Taken before the type is written, which may need other names.
      this.#aliases.set(name, "");
      const type = this.#typeOf(target, document, "");
      this.#aliases.set(name, `${comment(notesOn(target), "")}type ${name} = ${type.text};`);
    }
    return { text: name };
  }

  /** With a suffix, so that it is neither a keyword nor a type such as `Promise`. */
  #unusedName(wish: string): string {
    const words = wish.match(/[A-Za-z][A-Za-z0-9]*/g) ?? [];
    const base = `${words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("")}Type`;
    let name = base;
    for (let number = 2; this.#aliases.has(name); number++) name = `${base}${number}`;
    return name;
  }
}

export function propertyName(name: string): string {
  // A method that is named `new` would declare a constructor.
  return /^[A-Za-z_$][\w$]*$/.test(name) && name !== "new" ? name : JSON.stringify(name);
}

/** Ends with a line break, unless there is nothing to say. */
export function comment(text: string, indent: string): string {
  const lines = text.trim().replaceAll("*/", "*\\/").split(/\r?\n/);
  return lines[0] ? `${indent}/** ${lines.join(`\n${indent} * `)} */\n` : "";
}

function notesOn(schema: unknown): string {
  if (!isObject(schema)) return "";
  // Zod gives every integer the bounds of a safe one.
  const isNoted = (keyword: string) =>
    keyword in schema && Math.abs(schema[keyword] as number) !== Number.MAX_SAFE_INTEGER;
  const tags = NOTED_KEYWORDS.filter(isNoted).map(
    (keyword) => `@${keyword} ${JSON.stringify(schema[keyword])}`,
  );
  const integer = toArray(schema.type).includes("integer") ? "@integer" : "";
  const ofItems = notesOn(schema.items);
  const ofChoices = toArray(schema.anyOf ?? schema.oneOf).map(notesOn);
  const notes = [schema.description, integer, ...tags, ofItems && `Each item: ${ofItems}`, ...ofChoices];
  return notes.filter(Boolean).join(" ");
}

function impliedType({ properties, items, prefixItems }: Fields): string | undefined {
  if (properties) return "object";
  return items || prefixItems ? "array" : undefined;
}

/** The keys of a JSON Pointer within the document. Anything else is not followed. */
function pathOf(reference: string): string[] | undefined {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  const keys = decodeURIComponent(reference.replace(/%(?![\da-f]{2})/gi, "%25")).split("/");
  return keys.slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function literal(value: unknown): Type {
  return { text: JSON.stringify(value) };
}

function union(types: Type[]): Type {
  if (types.includes(UNKNOWN)) return UNKNOWN;
  if (types.length < 2) return types[0] ?? NEVER;
  return { text: [...new Set(types.map(({ text }) => text))].join(" | "), operator: "|" };
}

function intersection(types: Type[]): Type {
  const known = types.filter((type) => type !== UNKNOWN);
  if (known.length < 2) return known[0] ?? UNKNOWN;
  return { text: known.map(enclosed).join(" & "), operator: "&" };
}

function enclosed({ text, operator }: Type): string {
  return operator ? `(${text})` : text;
}

function toArray(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}
