import { digestOf } from "../base/digest.ts";
import { oneLine } from "../base/text.ts";
import type { Lesson } from "../flow/ruling.ts";

const HEADING = /^##[ \t]+Corrections[ \t]*\r?\n/im;

/** A memory file with these lessons under its corrections. The marker on each keeps it from being added twice. */
export function withLessons(memory: string, lessons: Lesson[], { run, at }: { run: string; at: string }): string {
  const newline = memory.includes("\r\n") ? "\r\n" : "\n";
  const lines = lessons
    .filter(({ text }) => !memory.includes(digestOf(text)))
    .map(
      ({ text, stage }) =>
        `- ${oneLine(text).replaceAll("<!--", "<\\!--")} (learned ${at.slice(0, 10)}) <!-- cid:${run}:${stage}:${digestOf(text)} -->${newline}`,
    )
    .join("");
  if (lines === "") return memory;
  const text = memory === "" || memory.endsWith("\n") ? memory : memory + newline;
  if (HEADING.test(text)) return text.replace(HEADING, (heading) => heading + lines);
  return `${text}${text && newline}## Corrections${newline}${lines}`;
}
