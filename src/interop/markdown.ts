import { oneLine } from "../base/text.ts";

// A backslash does not keep a code host from making a mention or a link of a word. A code span does.

const WORD = /`([^`]+)`([.,;:]?)(?= |$)|\S+/g;
const HARMLESS = /^["'(]*[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}',%，。、]|-(?=\p{L}))*["')]*[.,;:!?]?$/u;
const COMMIT_ID = /\b[0-9a-f]{7,40}\b/i;
const LIST_NUMBER = /^\d+[.)]$/;

export function code(text: string): string {
  const line = oneLine(text);
  const fence = "`".repeat((line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
  return fence.length > 1 || line === "" ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** One line in which no word is markup, a mention or a link. */
export function prose(text: string, most = 400): string {
  return oneLine(text, most).replace(WORD, (word, quoted: string | undefined, stop: string, at: number) => {
    if (quoted) return `${code(quoted)}${stop}`;
    return HARMLESS.test(word) && !COMMIT_ID.test(word) && !(at === 0 && LIST_NUMBER.test(word)) ? word : code(word);
  });
}
