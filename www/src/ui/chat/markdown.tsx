// The one place where a model's text becomes HTML. markdown-it escapes the HTML in it, and refuses script URLs.

import MarkdownIt from "markdown-it";
import { useRef } from "preact/hooks";

const markdown = new MarkdownIt({ html: false, breaks: true });
const { escapeHtml } = markdown.utils;
const EXTERNAL = 'target="_blank" rel="noopener noreferrer"';

const attribute = (value: unknown) => escapeHtml(String(value ?? ""));

// Loading an image would tell its host whatever the model put in the URL, so it becomes a link.
markdown.renderer.rules.image = (tokens, index) => {
  const image = tokens[index];
  const name = `Image: ${image?.content || "untitled"}`;
  return `<a href="${attribute(image?.attrGet("src"))}" ${EXTERNAL}>${attribute(name)}</a>`;
};
markdown.renderer.rules.link_open = (tokens, index) =>
  `<a href="${attribute(tokens[index]?.attrGet("href"))}" ${EXTERNAL}>`;
// A wide table scrolls by itself, so it must take the focus.
markdown.renderer.rules.table_open = () => '<div class="table-scroller" tabindex="0"><table>';
markdown.renderer.rules.table_close = () => "</table></div>";
// The page's policy allows no style attribute, which is how a column would be aligned.
markdown.renderer.rules.th_open = () => "<th>";
markdown.renderer.rules.td_open = () => "<td>";

interface Block {
  html: string;
  /** The line of the text at which it starts. */
  line: number;
}

/** The top-level blocks from line `from` on. */
function toBlocks(text: string, from: number): Block[] {
  const lines = text.split(/\r\n?|\n/).slice(from);
  const tokens = markdown.parse(lines.join("\n"), {});
  const blocks: Block[] = [];
  let start = 0;
  for (const [index, { level, nesting }] of tokens.entries()) {
    if (level > 0 || nesting > 0) continue;
    const html = markdown.renderer.render(tokens.slice(start, index + 1), markdown.options, {});
    blocks.push({ html, line: from + (tokens[start]?.map?.[0] ?? 0) });
    start = index + 1;
  }
  return blocks;
}

/** While a text grows, only its last two blocks can change, so only those are parsed again. */
function useBlocks(text: string): Block[] {
  const last = useRef({ text: "", blocks: [] as Block[] });
  if (text !== last.current.text) {
    // A link's definition, as in `[1]: URL`, bears on every block.
    const canReuse = text.startsWith(last.current.text) && !text.includes("]:");
    const earlier = canReuse ? last.current.blocks : [];
    const settled = earlier.slice(0, -2);
    const from = settled.length > 0 ? (earlier[settled.length]?.line ?? 0) : 0;
    last.current = { text, blocks: [...settled, ...toBlocks(text, from)] };
  }
  return last.current.blocks;
}

export function Markdown({ text }: { text: string }) {
  return (
    <div class="markdown">
      {useBlocks(text).map(({ html }, index) => (
        <div key={index} dangerouslySetInnerHTML={{ __html: html }} />
      ))}
    </div>
  );
}
