// Plays the part of the driver, the agents and the person, with no I/O, so that thousands of runs take seconds.
import { digestOf } from "../../src/base/digest.ts";
import { checkSubject } from "../../src/flow/digests.ts";
import { evolve } from "../../src/flow/evolve.ts";
import { next } from "../../src/flow/next.ts";
import { partsOf } from "../../src/flow/plan.ts";
import { revisableParts, rule } from "../../src/flow/rule.ts";
import { initialState, nextJobId, openFindings, stateOf } from "../../src/flow/state.ts";
import { composePlan } from "../../src/method/compose.ts";
import { loadMethod } from "../../src/runs/project/load-method.ts";

export const METHOD = loadMethod().method;
const AT = "2030-01-01T00:00:00.000Z";
const SPENT = { ms: 1000, usage: { tokens: 1, costUsd: null } };
const PROBLEM = { code: "some-fault", message: "It went wrong." };

export function begin({
  profile = "poc",
  pace = "checkpoint",
  existingCode = true,
  reviewCap = "advisory",
  depth = "minimal",
  jobs = 32,
} = {}) {
  const plan = composePlan(METHOD, METHOD.profiles[profile], {
    run: "r",
    project: "p",
    existingCode,
    pace,
    depth,
    reviewCap,
  });
  const worker = { kind: "acp", title: "test", confined: true };
  const limits = { jobs, seconds: 40 };
  return initialState({
    type: "run.started",
    at: AT,
    run: "r",
    task: "A task",
    plan,
    limits,
    source: "base",
    setup: "",
    worker,
  });
}

export const apply = (state, event) => evolve(state, { ...event, at: AT });

/** The event that follows a step. With `luck` 0 everyone does the right thing; other values go wrong in various ways. */
export function outcomeOf(state, step, luck = 0) {
  const job = step.job?.id;
  const either = (...options) => options[luck % options.length];
  switch (step.do) {
    case "start":
      return { type: "job.started", job: nextJobId(state), part: step.part.id, kind: step.kind, basis: step.basis };
    case "repair":
      return { type: "job.returned", job };
    case "await":
      return either(
        { type: "job.submitted", job, ...SPENT, lastWords: "" },
        { type: "job.interrupted", job, ms: 500, why: "crash" },
        { type: "job.failed", job, problem: PROBLEM, spent: SPENT },
      );
    case "collect":
      return either(
        delivery(state, step, 0),
        delivery(state, step, luck),
        delivery(state, step, luck),
        { type: "job.refused", job, problem: PROBLEM },
        step.job.kind === "author"
          ? { type: "job.asked", job, questions: [{ question: `Why ${luck}?`, options: [] }] }
          : delivery(state, step, luck),
      );
    case "check": {
      const status = either("pass", "fail", "not_verified");
      const results = step.checks.map((check) => ({
        name: check.name,
        subject: checkSubject(state, step.part, check),
        status,
        findings: [],
      }));
      return { type: "checks.finished", part: step.part.id, results, ms: 1 };
    }
    case "ask":
      return {
        type: "decision.made",
        decision: step.decision.id,
        ruling: rule(state, step.decision, replyTo(state, step.decision, luck), AT),
      };
    default:
      return { type: "run.completed", result: "tree", branch: { made: false, reason: "" } };
  }
}

/** Content comes from a small pool, so that a document often returns to an earlier version. */
function delivery(state, { part, job }, luck) {
  if (job.kind === "review") {
    const findings = luck
      ? [{ severity: luck % 2 ? "major" : "minor", where: "", problem: `Fault ${luck}`, fix: "" }]
      : [];
    const fixed = luck ? [] : openFindings(stateOf(state, part.id)).map(({ id }) => id);
    return { type: "review.delivered", job: job.id, summary: "", findings, fixed };
  }
  const documents = Object.fromEntries(part.outputs.map(({ path }) => [path, digestOf(`${path}${luck % 3}`)]));
  const assumptions = luck % 4 === 1 ? [{ question: "Is it so?", options: [], default: "Yes" }] : [];
  const source = part.writesSource ? `tree${luck % 3}` : undefined;
  return { type: "draft.delivered", job: job.id, documents, source, summary: "", assumptions };
}

function replyTo(state, decision, luck) {
  if (decision.kind === "budget") return { choice: "extend" };
  if (decision.kind === "questions")
    return { choice: "answer", answers: Object.fromEntries(decision.questions.map(({ id }) => [id, "Because"])) };
  const parts = revisableParts(state);
  if (luck && parts.length > 0) return { choice: "changes", note: "Change it", on: [parts[luck % parts.length].id] };
  return decision.kind === "failure" ? { choice: "retry" } : { choice: "approve", accept: ["all"] };
}

export function handEdit(state, luck) {
  const documents = partsOf(state.started.plan).flatMap((part) =>
    part.outputs.map(({ path }) => ({ part: part.id, path })),
  );
  const { part, path } = documents[luck % documents.length];
  return { type: "document.edited", part, path, digest: digestOf(`${path}${luck % 5}`) };
}

/** Goes on with everyone cooperating, and returns the steps taken. */
export function playOut(from, most = 2000) {
  const steps = [];
  let state = from;
  for (let [step] = next(state); step && steps.length < most; [step] = next(state)) {
    steps.push(step);
    state = apply(state, outcomeOf(state, step));
  }
  return { state, steps };
}
