import MarkdownIt from "markdown-it";

/** The list item that a line opens. `depth` is 0 where it is not nested. */
interface Item {
  depth: number;
  number?: number;
}

/** Lines count from 1. */
export interface Outline {
  headings: { level: number; text: string; line: number }[];
  /** The visible text, line by line. Code blocks and comments are left out. */
  prose: { text: string; line: number; heading: boolean; item?: Item }[];
  fences: { language: string; content: string; line: number }[];
}

const parser = new MarkdownIt({ html: true });
// Only block structure is read, and inline parsing is most of the cost.
parser.core.ruler.disable(["inline", "linkify", "replacements", "smartquotes", "text_join"]);
// It would take "[Answer]: A" for the definition of a link, and hide it.
parser.block.ruler.disable("reference");

export function outlineOf(markdown: string): Outline {
  const outline: Outline = { headings: [], prose: [], fences: [] };
  // Pasted text has no-break spaces, which look like the space that a heading or a list item needs.
  const tokens = parser.parse(markdown.replaceAll("\u00a0", " "), {});
  let line = 1;
  tokens.forEach((token, index) => {
    // A table cell has no position of its own, so it takes its row's.
    if (token.map) line = token.map[0] + 1;
    if (token.type === "fence") {
      outline.fences.push({ language: token.info.trim().toLowerCase(), content: token.content, line });
    }
    if (token.type === "code_block") outline.fences.push({ language: "indented", content: token.content, line });
    if (token.type !== "inline" && token.type !== "html_block") return;
    const opener = tokens[index - 1];
    const heading = opener?.type === "heading_open";
    if (heading) outline.headings.push({ level: Number(opener.tag.slice(1)), text: token.content, line });
    const visible = token.content.replace(/<!--[\s\S]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, ""));
    const list = token.type === "inline" ? tokens[index - 2] : undefined;
    const item =
      list?.type === "list_item_open"
        ? { depth: list.level >> 1, number: list.info ? Number(list.info) : undefined }
        : undefined;
    visible.split("\n").forEach((text, offset) => {
      if (text.trim())
        outline.prose.push({ text, line: line + offset, heading, item: offset === 0 ? item : undefined });
    });
  });
  return outline;
}
