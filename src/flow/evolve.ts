import type { EventOf, Stamped } from "./events.ts";
import { evolveJob } from "./evolve-job.ts";
import { evolveRuling } from "./evolve-ruling.ts";
import { initialState, type RunState, stateOf, withPart } from "./state.ts";

/** Pure. The state after one more event. An event that no longer applies, such as a late result, changes nothing. */
export function evolve(before: RunState, event: Stamped): RunState {
  const state = { ...before, updatedAt: event.at };
  if (event.type === "run.applied") return { ...state, applied: true };
  if (before.ending) return before;
  switch (event.type) {
    case "run.started":
    case "deadline.passed":
      return state;
    case "run.reconfigured":
      return { ...state, started: { ...state.started, setup: event.setup, worker: event.worker } };
    case "checks.finished": {
      const fresh = Object.fromEntries(event.results.map((result) => [result.name, result]));
      const checks = { ...stateOf(state, event.part).checks, ...fresh };
      return withPart({ ...state, workedMs: state.workedMs + event.ms }, event.part, { checks });
    }
    case "document.edited":
      return takeHandEdit(state, event);
    case "workspace.strayed":
      return { ...state, strayed: [...new Set([...state.strayed, ...event.paths])] };
    case "decision.asked":
      return { ...state, asked: event.decision, counts: { ...state.counts, stops: state.counts.stops + 1 } };
    case "decision.made":
      return evolveRuling(state, event.ruling);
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

function takeHandEdit(state: RunState, { part, path, digest }: EventOf<"document.edited">): RunState {
  const { draft, job } = stateOf(state, part);
  if (!draft?.documents[path]) return state;
  return withPart(state, part, {
    draft: {
      ...draft,
      documents: { ...draft.documents, [path]: digest },
      editedByHand: [...new Set([...draft.editedByHand, path])],
    },
    // The last author's conversation has not seen this text, so any repair starts a new one.
    job: job?.phase === "working" || job?.phase === "submitted" ? job : undefined,
    reviews: 0,
  });
}
