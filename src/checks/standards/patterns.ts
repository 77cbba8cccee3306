import { RE2JS } from "re2js";

// A cloned project chooses these patterns. RE2 takes time in proportion to the text, whatever the pattern.

const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

function globSource(glob: string): string {
  return glob.replace(/\*\*\/?|\{([^{}]*)\}|[^\w/]/gu, (token, choices?: string) =>
    choices === undefined
      ? (WILDCARDS[token] ?? RE2JS.quote(token))
      : `(?:${choices.split(",").map(globSource).join("|")})`,
  );
}

/** Globs start at the project's root, and one that names a folder takes in all that it holds. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const sources = globs.map((glob) => globSource(glob.replaceAll("\\", "/").replace(/^\.?\/|\/$/g, "")));
  const pattern = RE2JS.compile(`^(?:${sources.join("|")})(?:/|$)`, RE2JS.DOTALL);
  return (path) => pattern.test(path);
}

/** `^` and `$` are the ends of a line. Throws if the pattern is not RE2's. */
export function textPattern(source: string): RE2JS {
  return RE2JS.compile(source, RE2JS.MULTILINE);
}

/** The lines on which the first `most` matches begin. */
export function matchingLines(pattern: RE2JS, text: string, most: number): number[] {
  if (!pattern.test(text)) return [];
  const matcher = pattern.matcher(text);
  const lines = new Set<number>();
  for (let count = 0; count < most && matcher.find(); count++)
    lines.add(text.slice(0, matcher.start()).split("\n").length);
  return [...lines];
}
