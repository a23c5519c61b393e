// Writes the API reference, from what declarations.mjs read.

import { formatDeclarations, formatMarkdown } from "./format.mjs";

const INTRODUCTION = `<!-- \`npm run docs\` writes this page. To change it, edit the comments in pkg-template/. -->

# API reference

Every export of the package, with the comments that your editor shows. The [guides](../README.md#guides) show how to use them.

In a signature, \`inferred\` stands for a type that TypeScript works out from what you pass. For example, the arguments of a
tool are inferred from its schema. A function with overloads is shown in its most general form.`;

/** Values come first, since they are what a reader looks for. */
const KIND_ORDER = ["class", "function", "const"];

export function toMarkdown(entries) {
  const sections = toSections(entries.filter(({ items }) => items));
  const items = sections.flatMap((section) => section.items);
  const page = { links: linksTo(items), code: codeOf(items) };

  const paragraphs = [
    INTRODUCTION,
    contents(sections, page),
    fileNote(entries.filter(({ items }) => !items)),
    ...sections.flatMap((section) => sectionParagraphs(section, page)),
  ];
  return formatMarkdown(paragraphs.filter(Boolean).join("\n\n"));
}

/** An item is described under the first entry that exports it. */
function toSections(entries) {
  const homeOf = (item) => entries.find(({ items }) => items.includes(item));
  return entries.map((entry) => {
    const elsewhere = entry.items.filter((item) => homeOf(item) !== entry);
    const items = sorted(entry.items.filter((item) => homeOf(item) === entry));
    return { title: entry.specifier, note: repeatNote(elsewhere, homeOf(elsewhere[0])), items };
  });
}

function repeatNote(repeated, home) {
  if (!home) return undefined;
  const isWhole = home.items.every((item) => repeated.includes(item));
  const names = isWhole ? "everything" : repeated.map(({ name }) => `\`${name}\``).join(", ");
  return `Also exports ${names} from ${sectionLink(home.specifier)}.`;
}

function sorted(items) {
  const rank = (item) => (isValue(item) ? KIND_ORDER.indexOf(item.kind) : KIND_ORDER.length);
  return items.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, "en"));
}

function isValue({ kind }) {
  return KIND_ORDER.includes(kind);
}

/** The kind tells `tool` from `Tool`, as anchors have no capitals. */
function headingOf({ kind, name }) {
  return `${kind} ${name}`;
}

/** The anchors that GitHub gives to `headings`, in a page's order. It numbers one that repeats. */
export function anchorsOf(headings) {
  const slugs = headings.map((heading) => {
    const letters = heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "");
    return letters.replaceAll(" ", "-");
  });
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats === 0 ? slug : `${slug}-${repeats}`;
  });
}

function linksTo(items) {
  const anchors = anchorsOf(items.map(headingOf));
  return new Map(items.map((item, index) => [item, `[\`${item.name}\`](#${anchors[index]})`]));
}

function sectionLink(title) {
  const [anchor] = anchorsOf([title]);
  return `[\`${title}\`](#${anchor})`;
}

function codeOf(items) {
  const formatted = formatDeclarations(items.map(({ code }) => code));
  return new Map(items.map((item, index) => [item, formatted[index]]));
}

function linkList(items, { links }) {
  return items.map((item) => links.get(item)).join(", ");
}

function contents(sections, page) {
  const line = ({ title, items }) => `- ${sectionLink(title)}: ${linkList(items.filter(isValue), page)}`;
  return sections.map(line).join("\n");
}

function fileNote(files) {
  const specifiers = files.map(({ specifier }) => `\`${specifier}\``);
  return `The package also exports these files: ${specifiers.join(", ")}.`;
}

function sectionParagraphs({ title, note, items }, page) {
  const types = items.filter((item) => !isValue(item));
  const typeList = types.length > 0 && `Types: ${linkList(types, page)}.`;
  return [`## ${title}`, note, typeList, ...items.flatMap((item) => itemParagraphs(item, page))];
}

function itemParagraphs(item, page) {
  return [
    `### ${headingOf(item)}`,
    item.comment,
    ["```ts", page.code.get(item), "```"].join("\n"),
    item.uses.length > 0 && `See ${linkList(item.uses, page)}.`,
  ];
}
