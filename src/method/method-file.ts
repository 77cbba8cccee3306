import type * as z from "zod/mini";
import type { PawlError } from "../base/pawl-error.ts";
import { refusal, requireYaml, type Source } from "./read-yaml.ts";

// Every run reads the whole method, so these few patterns stand in for a Markdown parser, which costs far more cold.
const FRONT_MATTER = /^\s*?---[ \t]*\n([\s\S]*?)^---[ \t]*$\n?/my;
const FENCE_OR_TITLE = /^ {0,3}(`{3,}|~{3,})[^\n`]*\n[\s\S]*?^ {0,3}\1[`~]*[ \t]*$|^# +(.+)$/gm;
const CODE_BLOCK = /^(`{3,}|~{3,})[^\n`]*\n([\s\S]*\n)\1[`~]*$/;

export const BAD_METHOD = "bad-method";

/** `near` is a word on the line at fault. */
export function methodFault({ file, text }: Source, problem: string, fix: string, near?: string): PawlError {
  const word = near && new RegExp(`(?<![\\w-])${near.replace(/\W/g, "\\$&")}(?![\\w-])`, "i");
  const line = word ? text.split("\n").findIndex((candidate) => word.test(candidate)) + 1 : undefined;
  return refusal(BAD_METHOD, { file, line, problem, fix });
}

/** A file with no front matter has no fields. */
export function frontMatter<Fields>(schema: z.ZodMiniType<Fields>, source: Source): { fields: Fields; body: string } {
  const [whole = "", text = ""] = new RegExp(FRONT_MATTER).exec(source.text) ?? [];
  if (!whole && source.text.trimStart().startsWith("---")) {
    throw methodFault(source, "Its front matter is never closed.", "End the YAML with a line of three hyphens.");
  }
  const line = whole.slice(0, whole.indexOf("---")).split("\n").length + (whole ? 1 : 0);
  const fields = requireYaml(schema, { file: source.file, text, line }, BAD_METHOD);
  return { fields, body: source.text.slice(whole.length) };
}

/** The text under each first-level heading, by the heading in lower case. */
export function sectionsOf(body: string): Map<string, string> {
  const titles = [...body.matchAll(FENCE_OR_TITLE)].filter((match) => match[2]);
  return new Map(
    titles.map(({ 0: heading, 2: title = "", index }, position) => [
      title.trim().toLowerCase(),
      body.slice(index + heading.length, titles[position + 1]?.index).trim(),
    ]),
  );
}

export function codeBlockIn(section: string): string | undefined {
  return CODE_BLOCK.exec(section)?.[2];
}
