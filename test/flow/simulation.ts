// Plays the part of the driver, the agents and the person, with no I/O, so that thousands of runs take seconds.
import { digestOf } from "../../src/base/digest.ts";
import { checkSubject, documentsOf, headsOf, sourceAt } from "../../src/flow/digests.ts";
import { evolve, initialState } from "../../src/flow/evolve.ts";
import { next } from "../../src/flow/next.ts";
import { revisableParts } from "../../src/flow/notes.ts";
import { rule } from "../../src/flow/rule.ts";
import { nextJobId, openFindings, stateOf } from "../../src/flow/state.ts";
import { composePlan } from "../../src/method/compose.ts";
import { loadMethod } from "../../src/runs/project/load-method.ts";

export const METHOD = loadMethod().method;
const DEPLOY = { command: ["deploy"], outputs: ["receipt"], seconds: 9, env: [], hosts: [], confined: true };
const AT = "2030-01-01T00:00:00.000Z";
const SPENT = { ms: 1000, usage: { tokens: 1, costUsd: null } };
const PROBLEM = { code: "some-fault", message: "It went wrong." };

/** The units that the next run will list: how many, and which each builds on. */
export const UNITS = { count: 3, dependsOn: (index) => (index === 2 ? [1] : []) };

export function begin({
  profile = "poc",
  existingCode = true,
  jobs = 320,
  parallel = 4,
  deploys = false,
  switches = {},
  ...more
} = {}) {
  const operations = deploys ? { "deployment-execution": DEPLOY, "feedback-optimization": DEPLOY } : {};
  const plan = composePlan(METHOD, {
    run: "r",
    project: "p",
    profile,
    existingCode,
    sizing: false,
    add: [],
    skip: [],
    operations,
    switches,
    ...more,
  });
  const worker = { kind: "acp", title: "test", confined: true, parallel };
  const limits = { jobs, seconds: 400, requests: 9, storageMb: 9 };
  const started = {
    run: "r",
    task: "A task",
    plan,
    limits,
    source: "base",
    setup: "",
    worker,
    adopted: {},
    weakens: [],
  };
  return initialState({ type: "run.started", at: AT, ...started });
}

export const apply = (state, event) => evolve(state, { ...event, at: AT });

/** The event that follows a step. With `luck` 0 everyone does the right thing; other values go wrong in various ways. */
export function outcomeOf(state, step, luck = 0) {
  const job = step.job?.id;
  const either = (...options) => options[luck % options.length];
  switch (step.do) {
    case "start": {
      const { part, kind, role, slot, basis } = step;
      const given = documentsOf(state, [...part.inputs, ...part.outputs]);
      return {
        type: "job.started",
        job: nextJobId(state),
        part: part.id,
        kind,
        role,
        slot,
        basis,
        given,
        source: sourceAt(state, part),
      };
    }
    case "baseline":
      return {
        type: "baseline.taken",
        baseline: { commands: [], outcomes: [], lacks: either([], ["A database"]) },
        ms: 1,
      };
    case "resume":
      return { type: "job.resumed", job };
    case "merge": {
      const heads = headsOf(state, step.part);
      return {
        type: "source.merged",
        part: step.part.id,
        heads,
        of: [],
        code: { source: heads, commit: "c" },
        conflicts: either([], ["a.js"]),
      };
    }
    case "operate":
      return { type: "operation.started", part: step.part.id, attempt: step.attempt };
    case "await-operation":
      return {
        type: "operation.finished",
        part: step.part.id,
        attempt: step.attempt,
        problem: either(undefined, PROBLEM),
      };
    case "repair":
      return { type: "job.returned", job };
    case "await":
      return either(
        { type: "job.submitted", job, ...SPENT, lastWords: "" },
        { type: "job.interrupted", job, ms: 500 },
        { type: "job.paused", job, pause: { why: "quota", message: "" } },
        { type: "job.paused", job, pause: { why: "permission", actions: ["x"], reason: "" } },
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
      const concern = { severity: "major", where: "", problem: "A test is gone.", fix: "", cause: `${luck % 2}` };
      const results = step.checks.map((check) => ({
        name: check.name,
        subject: checkSubject(state, step.part, check),
        status,
        findings: [],
        concerns: luck && check.name === "tests" ? [concern] : [],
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
  if (job.kind === "contribute") {
    const objections = luck ? [{ about: luck % 2 ? "fact" : "judgment", problem: `Doubt ${luck}` }] : [];
    return { type: "contribution.delivered", job: job.id, points: ["A point"], objections };
  }
  if (job.kind === "review") {
    const findings = luck
      ? [{ severity: luck % 2 ? "major" : "minor", where: "", problem: `Fault ${luck}`, fix: "" }]
      : [];
    const fixed = luck ? [] : openFindings(stateOf(state, part.id)).map(({ id }) => id);
    return { type: "review.delivered", job: job.id, summary: "", findings, fixed };
  }
  const documents = Object.fromEntries(part.outputs.map(({ path }) => [path, digestOf(`${path}${luck % 3}`)]));
  const assumptions = luck % 4 === 1 ? [{ question: "Is it so?", options: [], default: "Yes" }] : [];
  const code = part.writesSource ? { source: `${part.id} ${luck % 3}`, commit: "c" } : undefined;
  return {
    type: "draft.delivered",
    job: job.id,
    documents,
    facts: factsOf(part, luck),
    code,
    summary: "",
    waivers: {},
    assumptions,
  };
}

function factsOf({ outputs }, luck) {
  const unit = (_, index) => ({
    name: `u${index}`,
    dependsOn: UNITS.dependsOn(index).map((other) => `u${other}`),
    ids: [`FR${index}`],
  });
  return {
    entries: {},
    units: outputs.some(({ lists }) => lists)
      ? Array.from({ length: Math.max(1, UNITS.count - (luck % 3)) }, unit)
      : undefined,
  };
}

function replyTo(state, { kind, questions, choices }, luck) {
  if (kind === "questions")
    return { choice: "answer", answers: Object.fromEntries(questions.map(({ id }) => [id, "Because"])) };
  const parts = revisableParts(state);
  const open = choices
    .map(({ name }) => name)
    .filter((name) => name !== "decline" && (name !== "changes" || parts.length > 0));
  const choice = open[luck % open.length];
  return choice === "changes"
    ? { choice, note: "Change it", on: [parts[luck % parts.length].id] }
    : { choice, accept: ["all"] };
}

/** A person edits a document, or changes the plan. */
export function amendment(state, luck) {
  const parts = state.route.parts.filter(({ outputs }) => outputs.length > 0);
  const part = parts[luck % parts.length];
  const [{ path }] = part.outputs;
  const edits = [{ part: part.id, documents: { [path]: digestOf(`${path}${luck % 5}`) }, facts: factsOf(part, luck) }];
  const plan = composePlan(METHOD, { ...state.plan.given, profile: "classic" });
  return {
    type: "amendment.proposed",
    amendment: { origin: "person", summary: "", notes: [], ...(luck % 7 ? { edits } : { edits: [], plan }) },
  };
}

/** Goes on with everyone cooperating, and returns the steps taken. */
export function playOut(from, most = 20_000) {
  const steps = [];
  let state = from;
  for (let [step] = next(state); step && steps.length < most; [step] = next(state)) {
    steps.push(step);
    state = apply(state, outcomeOf(state, step));
  }
  return { state, steps };
}
