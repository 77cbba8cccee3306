import type { Outline } from "../markdown.ts";
import type { CheckFinding } from "../result.ts";

export interface Question {
  /** As `Q3`, where its heading has a number. */
  id?: string;
  line: number;
  /** By letter. */
  options: Map<string, string>;
  answer: string;
}

/** The tag also occurs inside sentences, so it counts only where it opens a line. */
const ANSWER = /^[\s*_]*\\?\[ ?answer ?\\?\][\s*]*:?[\s*]*(.*)/i;
const OPTION = /^[\s*]*([A-Z])[.)][\s*]*(.*)/;
const NUMBERED = /^[\s*]*\p{L}*[\s-]*(\d{1,4})(?!\.?\d)/u;
const ASKS = /^[\s*]*Q-?\d/i;
const CHOICES = /^[A-Z](?:\s*[,、+&/]\s*[A-Z])*(?=$|[.)]?\s+[-–—(]|[.)]$)/i;

/** Each answer tag, with what stands between it and the heading or tag before. An answer may be on the lines below. */
export function questionsIn({ prose }: Outline): Question[] {
  const questions: Question[] = [];
  let open: Question = { line: 1, options: new Map(), answer: "" };
  let isTagged = false;
  for (const { text: raw, line, heading } of prose) {
    const text = raw.normalize("NFKC").trim();
    const [answer, option] = [ANSWER.exec(text)?.[1], OPTION.exec(text)];
    if (answer !== undefined) {
      if (isTagged) open = { line, options: new Map(), answer: "" };
      Object.assign(open, { line, answer: answer.replace(/^[\s_\\]+$/, "") });
      if (questions.at(-1) !== open) questions.push(open);
      isTagged = true;
    } else if (heading || ASKS.test(text)) {
      const number = NUMBERED.exec(text)?.[1];
      if (!number && !isTagged) continue;
      open = { id: number && `Q${Number(number)}`, line, options: new Map(), answer: "" };
      isTagged = false;
    } else if (isTagged) {
      if (!/^[\s_\\]+$/.test(text)) open.answer ||= text;
    } else if (option) {
      open.options.set(option[1] ?? "", option[2] ?? "");
      // A numbered question with options is open even if its tag was deleted.
      if (open.id && open.options.size > 1 && questions.at(-1) !== open) questions.push(open);
    }
  }
  return questions;
}

export function questionFindings(file: string, questions: Question[]): CheckFinding[] {
  return questions.flatMap(({ id = "The question", line, options, answer }) => {
    if (!answer) return [{ file, line, problem: `${id} has no answer.`, fix: 'Write one after "[Answer]:".' }];
    if (options.size === 0 || [...options.values()].some((label) => label && answer.startsWith(label))) return [];
    const letters = CHOICES.exec(answer)?.[0].toUpperCase().match(/[A-Z]/g) ?? [];
    const fix = `Choose among ${[...options.keys()].join(", ")}, or answer in words.`;
    // X is the method's letter for an answer of one's own, whether or not it was offered.
    return letters
      .filter((letter) => letter !== "X" && !options.has(letter))
      .map((letter) => ({ file, line, problem: `${id} has no option ${letter}.`, fix }));
  });
}
