import { type Digest, digestOf } from "../base/digest.ts";
import { definedIds } from "./ids.ts";
import { outlineOf } from "./markdown.ts";

/**
 * The digest of the text that defines each id, and under "" that of all the rest. A definition is its line with those
 * indented below it, or a heading with its section. Whatever is not clearly one id's counts as everyone's.
 */
export function entriesOf(markdown: string): Record<string, Digest> {
  const outline = outlineOf(markdown);
  const definitions = new Map(definedIds(outline).map(({ id, line }) => [line, id]));
  const headings = new Set(outline.headings.map(({ line }) => line));
  const texts: Record<string, string[]> = { "": [] };
  let owner = { id: "", isSection: false };
  markdown.split(/\r\n?|\n/).forEach((text, index) => {
    const [id, isHeading] = [definitions.get(index + 1), headings.has(index + 1)];
    if (text.trim() === "") return;
    if (id) owner = { id, isSection: isHeading };
    else if (isHeading || !(owner.isSection || /^\s/.test(text))) owner = { id: "", isSection: false };
    texts[owner.id] ??= [];
    texts[owner.id]?.push(text.trim());
  });
  return Object.fromEntries(Object.entries(texts).map(([id, lines]) => [id, digestOf(lines.join("\n")).slice(0, 20)]));
}
