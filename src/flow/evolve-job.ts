import { UNKNOWN_USAGE } from "../base/usage.ts";
import type { JobStarted, RunEvent, Spent, Stamped } from "./events.ts";
import { numbered, takeContribution, takeDraft, takeReview } from "./evolve-delivery.ts";
import { charged, type Job, jobNamed, nextJobId, type RunState, seatOf, withPart } from "./state.ts";
import { withTurn } from "./tally.ts";

type JobEvent = Extract<RunEvent, { type: `${"job" | "request"}.${string}` | `${string}.delivered` }>;

/** The phases in which a job can take each event. */
const TAKEN_IN: Record<Exclude<JobEvent["type"], "job.started">, Job["phase"][]> = {
  "job.returned": ["refused", "delivered"],
  "job.submitted": ["working"],
  "job.paused": ["working", "submitted"],
  "job.resumed": ["paused"],
  "job.interrupted": ["working"],
  "job.failed": ["working", "submitted"],
  "job.refused": ["submitted"],
  "job.asked": ["submitted"],
  "request.admitted": ["working"],
  "request.counted": ["working"],
  "draft.delivered": ["submitted"],
  "contribution.delivered": ["submitted"],
  "review.delivered": ["submitted"],
};

export function evolveJob(state: RunState, event: Stamped<JobEvent>): RunState {
  if (event.type === "job.started") return start(state, event);
  const job = jobNamed(state, event.job);
  if (!job || !TAKEN_IN[event.type].includes(job.phase)) return state;
  const withJob = (from: RunState, change: Partial<Job>): RunState =>
    withPart(from, job.part, { job: { ...job, ...change } });
  const charge = (spent?: Spent): RunState =>
    spent ? charged(state, job.part, (tally) => withTurn(tally, spent, job.counted)) : state;
  const delivered = (): RunState => withJob(state, { phase: "delivered" });
  switch (event.type) {
    case "job.returned": {
      const again = { after: job.problem ? "refusal" : "checks", problem: job.problem } as const;
      return withJob(state, { phase: "working", round: job.round + 1, since: event.at, problem: undefined, again });
    }
    case "job.submitted":
      return withJob(charge(event), { phase: "submitted", lastWords: event.lastWords, counted: 0 });
    case "job.paused": {
      const pause = { ...event.pause, from: job.phase === "working" ? job.phase : "submitted" } as const;
      const slowed = job.slowed + Number(pause.why === "rate-limit");
      return withJob(charge(event.spent), { phase: "paused", pause, slowed, counted: 0 });
    }
    case "job.resumed": {
      const again = {
        after: "pause",
        actions: job.pause?.why === "permission" ? job.pause.actions : undefined,
      } as const;
      return withJob(state, { phase: job.pause?.from, pause: undefined, since: event.at, again });
    }
    case "request.admitted":
      return charged(state, job.part, (tally) => ({ ...tally, requests: tally.requests + 1 }));
    case "request.counted": {
      const counted = charged(state, job.part, (tally) => ({ ...tally, tokens: tally.tokens + event.tokens }));
      return withJob(counted, { counted: job.counted + event.tokens });
    }
    case "job.interrupted":
      return withPart(charge({ ms: event.ms, usage: UNKNOWN_USAGE }), job.part, { job: undefined });
    case "job.failed":
      return withJob(charge(event.spent), { phase: "failed", problem: event.problem });
    case "job.refused":
      return withJob(state, { phase: "refused", problem: event.problem });
    case "job.asked": {
      const [counted, questions] = numbered(state, event.questions, []);
      return withPart(counted, job.part, { job: undefined, questions });
    }
    case "draft.delivered":
      return job.kind === "author" ? takeDraft(state, job, event) : state;
    case "contribution.delivered":
      return job.kind === "contribute" ? takeContribution(delivered(), job, event) : state;
    case "review.delivered":
      return job.kind === "review" ? takeReview(delivered(), job, event) : state;
  }
}

function start(state: RunState, { type: _, job: id, at: since, ...given }: Stamped<JobStarted>): RunState {
  if (id !== nextJobId(state)) return state;
  const job: Job = { ...given, id, since, round: 0, slowed: 0, counted: 0, phase: "working" };
  const last = Object.values(state.parts).find(
    ({ job: other }) => other && !other.evicted && seatOf(other) === seatOf(job),
  )?.job;
  const vacated = last ? withPart(state, last.part, { job: { ...last, evicted: true } }) : state;
  return withPart({ ...vacated, counts: { ...state.counts, jobs: state.counts.jobs + 1 } }, job.part, { job });
}
