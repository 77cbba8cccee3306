import { oneLine } from "../base/text.ts";
import { partsNamed, revisableParts } from "../flow/notes.ts";
import { lettered, readAnswer, sameId } from "../flow/reply.ts";
import type { Reply } from "../flow/rule.ts";
import { type Question, stateOf } from "../flow/state.ts";
import type { Journal } from "../runs/journal.ts";
import type { Review } from "../runs/review.ts";
import { ask } from "./prompt.ts";

const MOST_PLACES_LISTED = 20;

/** An assumption is answered only if the person says something else than it does. */
export async function answers(questions: Question[], signal: AbortSignal): Promise<Record<string, string>> {
  const given: Record<string, string> = {};
  for (const question of questions) {
    const { id, options, default: fallback } = question;
    const lines = [`${id} ${question.question}`, ...options.map(lettered), fallback && `(Enter keeps: ${fallback})`];
    const read = (typed: string): string | undefined =>
      (fallback && typed.trim() === "") || readAnswer(typed, question) === fallback ? undefined : typed;
    const typed = await ask(lines.flatMap((line) => (line ? oneLine(line) : [])).join("\n"), read, signal);
    if (typed !== undefined) given[id] = typed;
  }
  return given;
}

export async function changesWanted(
  journal: Journal,
  review: Review,
  signal: AbortSignal,
): Promise<Omit<Reply, "choice"> | undefined> {
  const overruled: Record<string, string> = {};
  const [example] = review.questions;
  let note = "";
  for (let asking = true; asking; ) {
    const something = review.findings.length > 0 || Object.keys(overruled).length > 0;
    const enter =
      review.findings.length > 0 ? "to have the findings repaired" : something ? "for nothing more" : "to go back";
    const hint = `Enter ${enter}${example ? `; an id such as ${example.id} to overrule that assumption` : ""}`;
    note = (await ask(`What should change?\n(${hint})`, String, signal)).trim();
    const assumption = review.questions.find(({ id }) => sameId(note, id));
    if (assumption) Object.assign(overruled, await answers([assumption], signal));
    else if (!note) return something ? { answers: overruled } : undefined;
    asking = assumption !== undefined;
  }
  const parts = revisableParts(journal.state).filter(({ id }) => !stateOf(journal.state, id).draft?.skipped);
  const here = parts.filter(({ id }) => review.parts.some((shown) => shown.id === id));
  const offered = (parts.length <= MOST_PLACES_LISTED ? parts : here).slice(-MOST_PLACES_LISTED);
  const where = { id: "this", question: "", options: offered.map(({ title }) => title) };
  const read = (typed: string): string[] => partsNamed(parts, readAnswer(typed, where)).map(({ id }) => id);
  const menu = `Where? What rests on it is redone too.\n${where.options.map(lettered).join("\n")}${offered.length < parts.length ? "\nOr the name of any earlier document." : ""}`;
  return { answers: overruled, note, on: parts.length > 1 ? await ask(menu, read, signal) : undefined };
}
