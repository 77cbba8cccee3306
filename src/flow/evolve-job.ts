import { addUsage, UNKNOWN_USAGE, type Usage } from "../base/usage.ts";
import { documentsOf } from "./digests.ts";
import type { AskedQuestion, EventOf, RunEvent, Stamped } from "./events.ts";
import { partById } from "./plan.ts";
import { type Finding, type Job, nextJobId, type Question, type RunState, stateOf, withPart } from "./state.ts";

type JobEvent = Extract<RunEvent, { type: `job.${string}` | `${string}.delivered` }>;

/** The phases in which a job can take each event. */
const TAKEN_IN: Record<Exclude<JobEvent["type"], "job.started">, Job["phase"][]> = {
  "job.returned": ["refused", "delivered"],
  "job.submitted": ["working"],
  "job.interrupted": ["working", "submitted"],
  "job.failed": ["working", "submitted"],
  "job.refused": ["submitted"],
  "job.asked": ["submitted"],
  "draft.delivered": ["submitted"],
  "review.delivered": ["submitted"],
};

export function evolveJob(state: RunState, event: Stamped<JobEvent>): RunState {
  if (event.type === "job.started") return start(state, event);
  const job = Object.values(state.parts).find((part) => part.job?.id === event.job)?.job;
  if (!job || !TAKEN_IN[event.type].includes(job.phase)) return state;
  const withJob = (from: RunState, change: Partial<Job>): RunState =>
    withPart(from, job.part, { job: { ...job, ...change } });
  switch (event.type) {
    case "job.returned":
      return withJob(state, { phase: "working", round: job.round + 1, since: event.at, problem: undefined });
    case "job.submitted":
      return withJob(charge(state, event), { phase: "submitted", lastWords: event.lastWords });
    case "job.interrupted":
      return withPart(charge(state, { ms: event.ms, usage: UNKNOWN_USAGE }), job.part, { job: undefined });
    case "job.failed":
      return withJob(event.spent ? charge(state, event.spent) : state, { phase: "failed", problem: event.problem });
    case "job.refused":
      return withJob(state, { phase: "refused", problem: event.problem });
    case "job.asked": {
      const [numbered, questions] = number(state, event.questions, []);
      return withPart(numbered, job.part, { job: undefined, questions });
    }
    case "draft.delivered":
      return job.kind === "author" ? takeDraft(withJob(state, { phase: "delivered" }), job, event) : state;
    case "review.delivered":
      return job.kind === "review" ? takeReview(withJob(state, { phase: "delivered" }), job, event) : state;
  }
}

function start(state: RunState, event: Stamped<EventOf<"job.started">>): RunState {
  if (event.job !== nextJobId(state)) return state;
  const { job: id, part, kind, basis, workspace, at: since } = event;
  const counted = { ...state, counts: { ...state.counts, jobs: state.counts.jobs + 1 } };
  return withPart(counted, part, { job: { id, part, kind, basis, workspace, since, round: 0, phase: "working" } });
}

function charge(state: RunState, { ms, usage }: { ms: number; usage: Usage }): RunState {
  return { ...state, workedMs: state.workedMs + ms, usage: state.usage ? addUsage(state.usage, usage) : usage };
}

/** A question that is put again keeps its id, and no id is used twice. */
function number(state: RunState, asked: AskedQuestion[], earlier: Question[]): [RunState, Question[]] {
  let count = state.counts.questions;
  const questions = asked.map((question) => ({
    ...question,
    id: earlier.find((old) => old.question === question.question)?.id ?? `Q${++count}`,
  }));
  return [{ ...state, counts: { ...state.counts, questions: count } }, questions];
}

function takeDraft(state: RunState, job: Job, event: EventOf<"draft.delivered">): RunState {
  const { draft: earlier, review, reviews, notes } = stateOf(state, job.part);
  const { documents, source, skipped } = event;
  const written = documentsOf(state);
  const inputs = Object.fromEntries(
    partById(state.started.plan, job.part).inputs.flatMap(({ path }) => (written[path] ? [[path, written[path]]] : [])),
  );
  const version = (earlier?.version ?? 0) + 1;
  const [numbered, stated] = number(state, event.assumptions, earlier?.assumptions ?? []);
  // A later report speaks of what changed. An assumption stands until a person answers it, however often it is repeated.
  const kept = earlier?.assumptions.filter((old) => !stated.some(({ id }) => id === old.id)) ?? [];
  const assumptions = [...kept, ...stated].filter(({ id }) => !notes.some((note) => note.answers?.id === id));
  const editedByHand = earlier?.editedByHand.filter((path) => documents[path] === earlier.documents[path]) ?? [];
  const summary = event.summary || (earlier?.summary ?? "");
  return withPart(numbered, job.part, {
    draft: {
      job: job.id,
      version,
      basis: job.basis,
      inputs,
      skipped,
      documents,
      source,
      summary,
      assumptions,
      editedByHand,
    },
    review: review && { ...review, answered: true },
    reviews: earlier?.basis === job.basis ? reviews : 0,
    setback: undefined,
  });
}

/** A finding closes only when a reviewer says that it is fixed: leaving it out keeps it open. */
function takeReview(state: RunState, job: Job, event: EventOf<"review.delivered">): RunState {
  const { draft, findings: earlier, review, reviews } = stateOf(state, job.part);
  const kept = earlier.map((old): Finding => (event.fixed.includes(old.id) ? { ...old, status: "fixed" } : old));
  let count = state.counts.findings;
  const added = event.findings
    .filter(({ problem }) => !kept.some((old) => old.status !== "fixed" && old.problem === problem))
    .map((finding): Finding => ({ ...finding, id: `R-${String(++count).padStart(2, "0")}`, status: "open" }));
  const saw = { documents: draft?.documents ?? {}, source: draft?.source };
  return withPart({ ...state, counts: { ...state.counts, findings: count } }, job.part, {
    review: {
      job: job.id,
      version: (review?.version ?? 0) + 1,
      subject: job.basis,
      summary: event.summary,
      saw,
      answered: false,
    },
    reviews: reviews + 1,
    findings: [...kept, ...added],
    setback: undefined,
  });
}
