import type { Digest } from "../base/digest.ts";
import { blocks } from "../checks/result.ts";
import { type Decision, decisionOn, type Matter } from "./decision.ts";
import { basisOf, contentOf, currentResult, headsOf, operationSubject } from "./digests.ts";
import type { JobKind, Problem, RecordedCheck } from "./events.ts";
import type { Part, PlannedCheck } from "./plan.ts";
import { isReviewers, type Job, openFindings, type RunState, stateOf } from "./state.ts";

/** How often one job's work goes back to its conversation before a person is asked. */
export const REPAIR_ROUNDS = 2;

export type Step =
  | { do: "start"; part: Part; kind: JobKind; role?: string; basis: Digest; slot: number }
  | { do: "repair" | "resume" | "await" | "collect"; part: Part; job: Job }
  | { do: "check"; part: Part; checks: PlannedCheck[] }
  | { do: "merge"; part: Part }
  | { do: "operate" | "await-operation"; part: Part; attempt: number }
  | { do: "ask"; decision: Decision }
  | { do: "baseline" }
  | { do: "finish" };

export function ask(state: RunState, matter: Matter): Step {
  return { do: "ask", decision: decisionOn(state, matter) };
}

/** Work that is under way, and must land whatever has changed since it began. */
export function stepInFlight(state: RunState, part: Part): Step | undefined {
  const { job, operation } = stateOf(state, part.id);
  if (operation.phase === "started") return { do: "await-operation", part, attempt: operation.attempts };
  if (job?.phase === "working") return { do: "await", part, job };
  return job?.phase === "submitted" ? { do: "collect", part, job } : undefined;
}

/** The one lifecycle of every stage: what a part needs before it can be put to a person, if anything. */
export function stepFor(state: RunState, part: Part): Step | undefined {
  const inFlight = stepInFlight(state, part);
  if (inFlight) return inFlight;
  if (part.operation !== undefined) return operationStep(state, part);
  const own = stateOf(state, part.id);
  const { draft, questions, review } = own;
  const job = jobInHand(state, part);
  const start = (kind: JobKind, role?: string): Step => ({
    do: "start",
    part,
    kind,
    role,
    basis: basisFor(state, part, kind),
    slot: 0,
  });

  if (part.merges && draft?.merged?.heads !== headsOf(state, part)) return { do: "merge", part };
  if (job?.pause) return afterPause(state, part, job, job.pause);
  if (job?.problem) return repairOrGiveUp(state, part, job, job.problem);
  if (questions.length > 0) return ask(state, { kind: "questions", part, questions });
  if (part.authored && (draft?.basis !== basisOf(state, part) || draft.merged?.conflicts.length))
    return start("author");
  if (draft?.skipped) return undefined;

  // Documents first: they cost milliseconds, and the tests may cost minutes.
  for (const reads of ["documents", "source"]) {
    const due = part.checks.filter((check) => check.reads === reads && !currentResult(state, part, check));
    const failed = failedChecks(state, part);
    // Some checks of the source mean nothing until its tests pass.
    if (due.length > 0 && (reads === "documents" || failed.length === 0)) return { do: "check", part, checks: due };
    if (failed.length === 0) continue;
    if (job?.kind === "author") return repairOrGiveUp(state, part, job, problemWith(failed));
    return part.authored ? start("author") : ask(state, { kind: "failure", part, problem: problemWith(failed) });
  }

  const turn = teamTurn(state, part);
  if (turn) return start(...turn);
  if (part.reviews === 0) return undefined;
  if (review?.subject !== contentOf(state, part)) return start("review");
  const serious = openFindings(own).some((finding) => finding.severity !== "minor" && isReviewers(finding));
  return serious && own.reviews < part.reviews && !review.answered ? start("author") : undefined;
}

export function failedChecks(state: RunState, part: Part): RecordedCheck[] {
  return part.checks.flatMap((check) => currentResult(state, part, check) ?? []).filter(blocks);
}

/** A team works on a part once. Later revisions are the lead's alone. */
function teamTurn(state: RunState, { id, team }: Part): [JobKind, string?] | undefined {
  const { contributions, heard, relayed, draft } = stateOf(state, id);
  if (!team || draft?.adopted) return undefined;
  const turnOf = (kind: JobKind, role?: string): [JobKind, string] | undefined => (role ? [kind, role] : undefined);
  if (team.mode === "pipeline")
    return turnOf(
      "author",
      team.roles.find((role) => !relayed.includes(role)),
    );
  const from = (role: string): typeof contributions => contributions.filter((one) => one.role === role);
  const unheard = team.roles.find((role) => from(role).length === 0);
  if (unheard) return ["contribute", unheard];
  if (heard === 0 && contributions.some(({ points, objections }) => points.length + objections.length > 0))
    return ["author"];
  const disputes = (role: string): boolean =>
    from(role).length === 1 && from(role)[0]?.objections.some(({ about }) => about === "fact") === true;
  return team.mode === "mob" ? turnOf("contribute", team.roles.find(disputes)) : undefined;
}

/** Leave is good for one attempt, so nothing but a new decision can run an operation again. */
function operationStep(state: RunState, part: Part): Step | undefined {
  const { phase, attempts, subject: last } = stateOf(state, part.id).operation;
  const subject = operationSubject(state, part);
  if (last === subject && (phase === "succeeded" || phase === "skipped")) return undefined;
  if (last === subject && phase === "granted" && part.operation) return { do: "operate", part, attempt: attempts + 1 };
  return ask(state, { kind: "operation", part, subject, attempt: attempts + 1 });
}

function basisFor(state: RunState, part: Part, kind: JobKind): Digest {
  return kind === "author" ? basisOf(state, part) : contentOf(state, part);
}

/** The part's last job, unless what it was given has changed since. */
function jobInHand(state: RunState, part: Part): Job | undefined {
  const { job } = stateOf(state, part.id);
  return job && job.basis === basisFor(state, part, job.kind) ? job : undefined;
}

function afterPause(state: RunState, part: Part, job: Job, pause: NonNullable<Job["pause"]>): Step {
  if (pause.lifted) return goOn("resume", part, job);
  if (pause.why === "permission") {
    const problem = { code: "policy-asks", message: pause.reason };
    return ask(state, { kind: "permission", part, actions: pause.actions, problem });
  }
  if (pause.why !== "quota" && pause.why !== "login") return goOn("resume", part, job);
  const problem = { code: `agent-${pause.why}`, message: pause.message };
  return ask(state, { kind: pause.why === "quota" ? "parked" : "failure", part, problem });
}

function repairOrGiveUp(state: RunState, part: Part, job: Job, problem: Problem): Step {
  if (job.phase !== "failed" && job.round < REPAIR_ROUNDS) return goOn("repair", part, job);
  return ask(state, { kind: "failure", part, problem });
}

function goOn(how: "repair" | "resume", part: Part, job: Job): Step {
  const { kind, role, basis, evicted } = job;
  return evicted ? { do: "start", part, kind, role, basis, slot: 0 } : { do: how, part, job };
}

function problemWith(failed: RecordedCheck[]): Problem {
  const verdicts = failed.map(
    ({ name, status, findings }) =>
      `The ${name} check ${status === "fail" ? "failed" : "could not be verified"}. ${findings[0]?.problem ?? ""}`,
  );
  return { code: "check-failed", message: verdicts.join(" ").trim() };
}
