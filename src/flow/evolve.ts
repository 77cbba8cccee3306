import { digestOfValue } from "../base/digest.ts";
import { basisOf } from "./digests.ts";
import type { EventOf, Stamped, Started } from "./events.ts";
import { withConcerns } from "./evolve-concerns.ts";
import { evolveJob } from "./evolve-job.ts";
import { evolveRuling } from "./evolve-ruling.ts";
import { partById } from "./route.ts";
import { BLANK_DRAFT, charged, type RunState, rerouted, stateOf, withPart } from "./state.ts";
import { NOTHING_USED } from "./tally.ts";

export function initialState(started: Stamped<Started>): RunState {
  const blank = rerouted({
    started,
    plan: started.plan,
    skippedUnits: [],
    parts: {},
    limits: started.limits,
    counts: { jobs: 0, stops: 0, decisions: 0, questions: 0, findings: 0 },
    tally: NOTHING_USED,
    storedMb: 0,
    permits: {},
    methodAccepted: started.weakens.length === 0,
    lessons: [],
    asked: [],
    strayed: [],
    applied: false,
    updatedAt: started.at,
  });
  return Object.entries(started.adopted).reduce((state, [part, { documents, current }]) => {
    const basis = current ? basisOf(blank, partById(blank.route, part)) : "";
    return withPart(state, part, { draft: { ...BLANK_DRAFT, basis, documents, adopted: true } });
  }, blank);
}

/** Pure. The state after one more event. An event that no longer applies, such as a late result, changes nothing. */
export function evolve(before: RunState, event: Stamped): RunState {
  const state = { ...before, updatedAt: event.at };
  if (event.type === "run.applied") return { ...state, applied: true };
  if (event.type === "operation.started" || event.type === "operation.finished") return evolveOperation(state, event);
  if (before.ending) return before;
  switch (event.type) {
    case "run.started":
    case "deadline.passed":
    case "action.denied":
      return state;
    case "storage.measured":
      return { ...state, storedMb: event.megabytes };
    case "run.reconfigured":
      return {
        ...state,
        started: { ...state.started, setup: event.setup, worker: event.worker },
        ranUnconfined: state.ranUnconfined || (!state.started.worker.confined && state.counts.jobs > 0),
      };
    case "checks.finished": {
      const fresh = Object.fromEntries(event.results.map((result) => [result.name, result]));
      const timed = charged(state, event.part, (tally) => ({ ...tally, ms: tally.ms + event.ms }));
      const checked = withPart(timed, event.part, { checks: { ...stateOf(state, event.part).checks, ...fresh } });
      return event.results.reduce((so, result) => withConcerns(so, event.part, result), checked);
    }
    case "baseline.taken":
      if (state.baseline) return state;
      return { ...state, baseline: event.baseline, tally: { ...state.tally, ms: state.tally.ms + event.ms } };
    case "source.merged":
      return takeMerge(state, event);
    case "amendment.proposed":
      return { ...state, amendment: event.amendment };
    case "workspace.strayed":
      return { ...state, strayed: [...new Set([...state.strayed, ...event.paths])] };
    case "decision.asked":
      return {
        ...state,
        asked: [...state.asked, event.decision],
        counts: { ...state.counts, stops: state.counts.stops + 1 },
      };
    case "decision.made":
      return evolveRuling({ ...state, asked: state.asked.filter((id) => id !== event.decision) }, event.ruling);
    case "run.completed":
      return { ...state, ending: { status: "completed", result: event.result, branch: event.branch } };
    case "run.cancelled":
      return { ...state, ending: { status: "cancelled" } };
    default:
      return evolveJob(state, event);
  }
}

export function fold([first, ...rest]: Stamped[]): RunState {
  if (first?.type !== "run.started") throw new Error("A run's events begin with run.started.");
  return rest.reduce(evolve, initialState(first));
}

function takeMerge(state: RunState, { part, heads, of, code, conflicts }: EventOf<"source.merged">): RunState {
  // A merge answers none of a person's notes, so it keeps the basis that the last author had.
  const { draft = { ...BLANK_DRAFT, basis: digestOfValue(0) }, job } = stateOf(state, part);
  if (job?.phase === "working" || job?.phase === "submitted") return state;
  const merged = { ...draft, code: { ...code, base: state.started.source }, merged: { heads, of, conflicts } };
  return withPart(state, part, { draft: merged, job: undefined, reviews: 0 });
}

/** What an operation did goes on record even if the run was cancelled under it. */
function evolveOperation(state: RunState, event: EventOf<"operation.started" | "operation.finished">): RunState {
  const { operation } = stateOf(state, event.part);
  const { attempts, subject, phase } = operation;
  if (event.type === "operation.started") {
    if (phase !== "granted" || event.attempt !== attempts + 1) return state;
    return withPart(state, event.part, { operation: { attempts: event.attempt, subject, phase: "started" } });
  }
  if (phase !== "started" || event.attempt !== attempts) return state;
  const { receipt, problem } = event;
  return withPart(state, event.part, {
    operation: { attempts, subject, phase: problem ? "due" : "succeeded", receipt, problem },
  });
}
