import type { Digest } from "../base/digest.ts";
import { blocks } from "../checks/result.ts";
import { type Decision, decisionOn, type Matter } from "./decision.ts";
import { approvalSubject, basisOf, contentOf, currentResult, isApproved } from "./digests.ts";
import type { JobKind, Problem, RecordedCheck } from "./events.ts";
import { type Part, type PlannedCheck, partsOf } from "./plan.ts";
import { type Job, openFindings, type RunState, stateOf } from "./state.ts";

/** How often one job's work goes back to its conversation before a person is asked. */
export const REPAIR_ROUNDS = 2;

export type Step =
  | { do: "start"; part: Part; kind: JobKind; basis: Digest }
  | { do: "repair" | "await" | "collect"; part: Part; job: Job }
  | { do: "check"; part: Part; checks: PlannedCheck[] }
  | { do: "ask"; decision: Decision }
  | { do: "finish" };

/** Pure. The steps that are possible now: none once the run has ended, and always at least one before. */
export function next(state: RunState): Step[] {
  if (state.ending) return [];
  const { plan } = state.started;
  for (const part of partsOf(plan)) {
    const { job } = stateOf(state, part.id);
    if (job?.phase === "working") return [{ do: "await", part, job }];
    if (job?.phase === "submitted") return [{ do: "collect", part, job }];
  }
  for (const checkpoint of plan.checkpoints) {
    for (const part of checkpoint.parts) {
      const step = stepFor(state, part);
      if (step) return [withinBudget(state, step)];
    }
    if (!checkpoint.parts.every((part) => isApproved(state, part))) {
      const subjects = Object.fromEntries(checkpoint.parts.map((part) => [part.id, approvalSubject(state, part)]));
      return [ask(state, { kind: checkpoint.kind, checkpoint, subjects })];
    }
  }
  return [{ do: "finish" }];
}

export function openDecision(state: RunState): Decision | undefined {
  return next(state).find((step) => step.do === "ask")?.decision;
}

/** What a part needs before it can be put to a person, if anything. */
export function stepFor(state: RunState, part: Part): Step | undefined {
  const { draft, questions, review, reviews } = stateOf(state, part.id);
  const job = jobInHand(state, part);
  const author: Step = { do: "start", part, kind: "author", basis: basisOf(state, part) };

  if (job?.problem) return repairOrGiveUp(state, part, job, job.problem);
  if (questions.length > 0) return ask(state, { kind: "questions", part, questions });
  if (part.authored && draft?.basis !== author.basis) return author;
  if (draft?.skipped) return undefined;

  // Documents first: they cost milliseconds, and the tests may cost minutes.
  for (const reads of ["documents", "source"]) {
    const due = part.checks.filter((check) => check.reads === reads && !currentResult(state, part, check));
    if (due.length > 0) return { do: "check", part, checks: due };
    const failed = failedChecks(state, part);
    if (failed.length === 0) continue;
    const problem = problemWith(failed);
    if (job?.kind === "author") return repairOrGiveUp(state, part, job, problem);
    return part.authored ? author : ask(state, { kind: "failure", part, problem });
  }

  if (part.reviews === 0) return undefined;
  const content = contentOf(state, part);
  if (review?.subject !== content) return { do: "start", part, kind: "review", basis: content };
  const serious = openFindings(stateOf(state, part.id)).some((finding) => finding.severity !== "minor");
  return serious && reviews < part.reviews && !review.answered ? author : undefined;
}

export function failedChecks(state: RunState, part: Part): RecordedCheck[] {
  return part.checks.flatMap((check) => currentResult(state, part, check) ?? []).filter(blocks);
}

/** The part's last job, unless what it was given has changed since. */
function jobInHand(state: RunState, part: Part): Job | undefined {
  const { job } = stateOf(state, part.id);
  const basis = job?.kind === "review" ? contentOf(state, part) : basisOf(state, part);
  return job?.basis === basis ? job : undefined;
}

function repairOrGiveUp(state: RunState, part: Part, job: Job, problem: Problem): Step {
  if (job.phase !== "failed" && job.round < REPAIR_ROUNDS) return { do: "repair", part, job };
  return ask(state, { kind: "failure", part, problem });
}

function problemWith(failed: RecordedCheck[]): Problem {
  const verdicts = failed.map(
    ({ name, status, findings }) =>
      `The ${name} check ${status === "fail" ? "failed" : "could not be verified"}. ${findings[0]?.problem ?? ""}`,
  );
  return { code: "check-failed", message: verdicts.join(" ").trim() };
}

/** Checks cost no model time, so a spent budget never keeps finished work from reaching a person. */
function withinBudget(state: RunState, step: Step): Step {
  if (step.do !== "start" && step.do !== "repair") return step;
  const { jobs, seconds, deadline } = state.limits;
  if (step.do === "start" && state.counts.jobs >= jobs) return ask(state, { kind: "budget", spent: "jobs" });
  if (state.workedMs >= seconds * 1000) return ask(state, { kind: "budget", spent: "seconds" });
  if (deadline && state.updatedAt >= deadline) return ask(state, { kind: "budget", spent: "deadline" });
  return step;
}

function ask(state: RunState, matter: Matter): Step {
  return { do: "ask", decision: decisionOn(state, matter) };
}
