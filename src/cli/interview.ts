import { PawlError } from "../base/pawl-error.ts";
import { oneLine } from "../base/text.ts";
import { type Choice, type Decision, unitsLostWith } from "../flow/decision.ts";
import { readChoice } from "../flow/reply.ts";
import type { Reply } from "../flow/rule.ts";
import { decide, decider } from "../runs/decide.ts";
import type { Journal } from "../runs/journal.ts";
import { patchOf, type Review, reviewOf } from "../runs/review.ts";
import { answers, changesWanted } from "./interview-changes.ts";
import { joined, paint, plain, print, safe } from "./output.ts";
import { agree, ask, discardTypedAhead, Withdrawn } from "./prompt.ts";
import { renderPatch, renderReview } from "./render/review.ts";
import { instant, oneOf } from "./values.ts";

/** A diff this short is quicker to read than to ask for. */
const LINES_SHOWN_UNASKED = 60;
/** Past this, the documents would scroll the summary away, so they are named and shown on request. */
const LONGEST_PAGE = 200;

/** Puts a decision to the person at the terminal. False if they leave it for later. */
export async function interview(journal: Journal, decision: Decision): Promise<boolean> {
  const review = await reviewOf(journal, decision);
  await discardTypedAhead();
  const page = renderReview(safe(review), "fresh");
  const isLong = joined(page).split("\n").length > LONGEST_PAGE;
  print(isLong ? renderReview(safe(review), "brief") : page);
  const size = review.changes.reduce((lines, { added, removed }) => lines + (added ?? 0) + (removed ?? 0), 0);
  if (decision.kind === "result" && size <= LINES_SHOWN_UNASKED) await printDiff(journal, review);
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
  const views = new Map<string, () => unknown>();
  if (review.parts.some(({ documents }) => documents.length > 0))
    views.set("read", () => print(renderReview(safe(review), "whole")));
  if (review.changes.length > 0) views.set("diff", () => printDiff(journal, review));
  const also = views.size > 0 ? `   (or ${[...views.keys()].map((word) => `"${word}"`).join(", ")})` : "";
  const menu = decision.choices.map(({ label }, index) => `${index + 1}. ${label}`).join("   ") + also;
  const read = (typed: string): (() => unknown) | (Choice & { typed: string }) =>
    views.get(typed.trim().toLowerCase()) ?? { typed, ...readChoice(typed, decision.choices) };
  for (;;) {
    const picked = await ask(menu, read, signal);
    if (typeof picked === "function") {
      await picked();
      continue;
    }
    const rest = await detailsOf(picked.name, journal, review, decision, signal);
    if (rest) return { choice: picked.typed, ...rest };
  }
}

/** What else a choice needs. Nothing if the person thinks better of it. */
async function detailsOf(
  choice: Choice["name"],
  journal: Journal,
  review: Review,
  decision: Decision,
  signal: AbortSignal,
): Promise<Omit<Reply, "choice"> | undefined> {
  const { findings, lessons } = review;
  if (choice === "changes") return changesWanted(journal, review, signal);
  if (choice === "decline") return (await agree("End this run for good?", signal)) ? {} : undefined;
  if (decision.kind === "failure" && choice === "skip") {
    return (await agree(`Go on without ${unitsLostWith(journal.state, decision.part).join(", ")}?`, signal))
      ? {}
      : undefined;
  }
  if (decision.kind === "failure")
    return { note: await ask("Any advice for the agent? (Enter for none)", String, signal) };
  if (decision.kind === "budget" && decision.spent === "deadline")
    return { limits: { deadline: await ask("Until when? (such as 2h)", instant, signal) } };
  const accept = findings.map(({ id }) => id);
  if (accept.length > 0 && !(await agree(`Accept ${accept.join(", ")} unrepaired?`, signal))) return undefined;
  const keep: string[] = [];
  for (const { id, text } of lessons) {
    const scope = await ask(
      `Keep for later work? "${oneLine(text, 200)}"\n(project, team, or Enter for no)`,
      (typed) => oneOf(["no", "project", "team"])(typed || "no"),
      signal,
    );
    if (scope !== "no") keep.push(`${id}=${scope}`);
  }
  return { accept, keep };
}

async function printDiff(journal: Journal, review: Review): Promise<void> {
  print(["", renderPatch(plain(await patchOf(journal, review)))]);
}
