// The one place where a model's text becomes HTML. markdown-it escapes the HTML in it, and refuses script URLs.

import MarkdownIt from "markdown-it";
import { useMemo } from "preact/hooks";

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
// The page's policy allows no style attribute, which is how a column would be aligned.
markdown.renderer.rules.th_open = () => "<th>";
markdown.renderer.rules.td_open = () => "<td>";

/** The HTML of each top-level block, so that a stream changes only the last one in the page. */
function toBlocks(text: string): string[] {
  const tokens = markdown.parse(text, {});
  const blocks: string[] = [];
  let start = 0;
  for (const [index, { level, nesting }] of tokens.entries()) {
    if (level > 0 || nesting > 0) continue;
    blocks.push(markdown.renderer.render(tokens.slice(start, index + 1), markdown.options, {}));
    start = index + 1;
  }
  return blocks;
}

export function Markdown({ text }: { text: string }) {
  const blocks = useMemo(() => toBlocks(text), [text]);
  return (
    <div class="markdown">
      {blocks.map((html, index) => (
        <div key={index} dangerouslySetInnerHTML={{ __html: html }} />
      ))}
    </div>
  );
}
