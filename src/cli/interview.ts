import { PawlError } from "../base/pawl-error.ts";
import { oneLine } from "../base/text.ts";
import { CHOICES, type Choice, type Decision } from "../flow/decision.ts";
import { lettered, readAnswer, readChoice, sameId } from "../flow/reply.ts";
import { type Reply, revisableParts } from "../flow/rule.ts";
import type { Question } from "../flow/state.ts";
import { diffRun } from "../runs/apply.ts";
import { decide, decider } from "../runs/decide.ts";
import type { Journal } from "../runs/journal.ts";
import { type Review, reviewOf } from "../runs/review.ts";
import { paint, plain, print, safe } from "./output.ts";
import { agree, ask, discardTypedAhead, Withdrawn } from "./prompt.ts";
import { renderPatch, renderReview } from "./render/review.ts";
import { instant } from "./values.ts";

/** A diff this short is quicker to read than to ask for. */
const LINES_SHOWN_UNASKED = 60;

/** Puts a decision to the person at the terminal. False if they leave it for later. */
export async function interview(journal: Journal, decision: Decision): Promise<boolean> {
  const review = await reviewOf(journal, decision);
  await discardTypedAhead();
  print(renderReview(safe(review), "fresh"));
  const size = review.changes.reduce((lines, { added, removed }) => lines + (added ?? 0) + (removed ?? 0), 0);
  if (decision.kind === "result" && size <= LINES_SHOWN_UNASKED) await printDiff(journal);
  const over = new AbortController();
  const movedOn = journal.changed(over.signal).finally(() => over.abort());
  try {
    const reply = await replyTo(journal, review, decision, over.signal);
    decide(journal, { ...reply, id: decision.id, by: decider("terminal") });
    return true;
  } catch (error) {
    if (error instanceof Withdrawn) return over.signal.aborted;
    if (!(error instanceof PawlError) || error.code !== "stale-decision") throw error;
    print([paint("yellow", "What you were shown has changed since, so nothing was decided.")]);
    return true;
  } finally {
    over.abort();
    await movedOn;
  }
}

async function replyTo(journal: Journal, review: Review, decision: Decision, signal: AbortSignal): Promise<Reply> {
  if (decision.kind === "questions") return { choice: "answer", answers: await answers(review.questions, signal) };
  const choices = CHOICES[decision.kind];
  const canShow = review.changes.length > 0;
  const menu =
    choices.map(({ label }, index) => `${index + 1}. ${label}`).join("   ") + (canShow ? '   (or "diff")' : "");
  const read = (typed: string): (Choice & { typed: string }) | undefined =>
    canShow && typed.trim().toLowerCase() === "diff" ? undefined : { typed, ...readChoice(typed, choices) };
  for (;;) {
    const picked = await ask(menu, read, signal);
    const choice = picked?.typed ?? "";
    if (!picked) await printDiff(journal);
    else if (picked.name === "changes") {
      const changes = await changesWanted(journal, review, signal);
      if (changes) return { choice, ...changes };
    } else if (picked.name === "retry")
      return { choice, note: await ask("Any advice for the agent? (Enter for none)", String, signal) };
    else if (decision.kind === "budget" && decision.spent === "deadline" && picked.name === "extend") {
      return { choice, limits: { deadline: await ask("Until when? (such as 2h)", instant, signal) } };
    } else if (await confirmed(picked.name, review, signal))
      return { choice, accept: review.findings.map(({ id }) => id) };
  }
}

function confirmed(choice: string, { findings }: Review, signal: AbortSignal): Promise<boolean> | boolean {
  if (choice === "decline") return agree("End this run for good?", signal);
  if (choice !== "approve" || findings.length === 0) return true;
  return agree(`Accept ${findings.map(({ id }) => id).join(", ")} unrepaired?`, signal);
}

/** An assumption is answered only if the person says something else than it does. */
async function answers(questions: Question[], signal: AbortSignal): Promise<Record<string, string>> {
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

async function changesWanted(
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
  const parts = revisableParts(journal.state);
  const where = { id: "this", question: "", options: parts.map(({ title }) => title) };
  const read = (typed: string): string => {
    const title = readAnswer(typed, where);
    if (!where.options.includes(title)) throw new Error("Give one of the letters.");
    return title;
  };
  const menu = `Where? What rests on it is redone too.\n${where.options.map(lettered).join("   ")}`;
  return { answers: overruled, note, on: parts.length > 1 ? [await ask(menu, read, signal)] : undefined };
}

async function printDiff(journal: Journal): Promise<void> {
  print(["", renderPatch(plain((await diffRun(journal)).patch))]);
}
