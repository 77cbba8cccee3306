import { basename } from "node:path/posix";
import { oneLine } from "../base/text.ts";
import { definedIds, mentionedIds } from "./ids.ts";
import { outlineOf } from "./markdown.ts";
import type { TestOutcome } from "./result.ts";
import { isTestFile } from "./test-lists.ts";

export interface MatrixRow {
  id: string;
  text: string;
  /** The documents that name it. */
  design: string[];
  /** What the author named for it, as far as the run really changed them. */
  files: string[];
  /** What the author named for it, as far as the runner reported them. */
  tests: TestOutcome[];
  /** `passed` needs a test that passed, and none that did anything else. */
  status: "passed" | "not_passed" | "untested";
}

interface Text {
  path: string;
  text: string;
}

export interface MatrixSources {
  requirements: Text[];
  designs: Text[];
  /** The authors' accounts of their code. */
  summaries: Text[];
  changed: string[];
  tests: TestOutcome[];
}

/** Each line's text, a table row being one line, with the ids in it. */
function linesOf(text: string): { line: number; text: string; ids: string[] }[] {
  const outline = outlineOf(text);
  const lines = new Map<number, { line: number; text: string; ids: string[] }>();
  for (const { line, text: cell } of outline.prose)
    lines.set(line, { line, text: `${lines.get(line)?.text ?? ""} ${cell}`, ids: [] });
  for (const { line, id } of mentionedIds(outline)) lines.get(line)?.ids.push(id);
  return [...lines.values()];
}

/** As a whole, and not as a piece of a longer word or path. */
function names(text: string, name: string): boolean {
  if (name === "" || !text.includes(name)) return false;
  const escaped = name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return new RegExp(String.raw`(?<![\w-]|\w/)${escaped}(?![\w-]|\.\w)`).test(text);
}

/** One row for each requirement that has no details of its own. Nothing counts on an author's word alone. */
export function buildMatrix({ requirements, designs, summaries, changed, tests }: MatrixSources): MatrixRow[] {
  const defined = new Map(
    requirements.flatMap(({ text }) => {
      const lines = new Map(linesOf(text).map((one) => [one.line, one.text]));
      return definedIds(outlineOf(text)).map(({ id, line }) => [id, lines.get(line) ?? ""] as const);
    }),
  );
  const mentions = designs.map(({ path, text }) => ({ path, ids: mentionedIds(outlineOf(text)).map(({ id }) => id) }));
  const claims = summaries.flatMap(({ text }) => linesOf(text));
  const titled = tests.map((test) => ({ test, title: test.id.split(/ > |::/).at(-1) ?? "" }));
  const leaves = [...defined].filter(([id]) => ![...defined.keys()].some((other) => other.startsWith(`${id}.`)));
  return leaves.map(([id, text]): MatrixRow => {
    const concerns = ({ ids }: { ids: string[] }): boolean => ids.some((one) => one === id || id.startsWith(`${one}.`));
    const claim = claims
      .filter(concerns)
      .map((line) => line.text)
      .join("\n");
    const hasFile = (path = ""): boolean => names(claim, path) || names(claim, basename(path));
    const byName = titled.filter(({ title }) => names(claim, title)).map(({ test }) => test);
    const inFiles = tests.filter(({ file }) => hasFile(file));
    // A short title can be a word of the prose, so a name alone counts only where no file is given.
    const found = [byName.filter(({ file }) => hasFile(file)), inFiles].find((some) => some.length > 0) ?? byName;
    const allPassed = found.every(({ status }) => status === "passed");
    return {
      id,
      text: oneLine(text.replace(/^\P{L}*N?FR[^\s:：]*[\s:：*_—–-]*/iu, ""), 200),
      design: mentions.filter(concerns).map(({ path }) => path),
      files: changed.filter((path) => !isTestFile(path) && hasFile(path)),
      tests: found,
      status: found.length === 0 ? "untested" : allPassed ? "passed" : "not_passed",
    };
  });
}
