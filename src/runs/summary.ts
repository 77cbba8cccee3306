import type { Digest } from "../base/digest.ts";
import { oneLine } from "../base/text.ts";
import { isApproved } from "../flow/digests.ts";
import { openDecisions } from "../flow/next.ts";
import { type RunStatus, statusOf } from "../flow/progress.ts";
import type { Lesson } from "../flow/ruling.ts";
import { type RunState, stateOf } from "../flow/state.ts";

/** What a listing shows of a run, and what the project's later runs take over from it. */
export interface RunSummary {
  task: string;
  profile: string;
  status: RunStatus;
  jobs: number;
  stops: number;
  decisions: string[];
  updatedAt: string;
  /** Approved shared documents by part, with the tree that they describe. */
  knowledge: Record<string, { documents: Record<string, Digest>; describes: string }>;
  /** Once the run is applied they stand in the project's memory files, where a person can edit them. */
  lessons: Lesson[];
}

export function summaryOf(state: RunState): RunSummary {
  const { started, counts, updatedAt } = state;
  const knowledge = state.route.parts.flatMap((part) => {
    const { draft } = stateOf(state, part.id);
    if (!part.shared || !draft || draft.skipped || !isApproved(state, part)) return [];
    const describes = (draft.adopted && started.adopted[part.id]?.describes) || started.source;
    return [[part.id, { documents: draft.documents, describes }]];
  });
  return {
    task: oneLine(started.task.slice(0, 400), 200),
    profile: state.plan.profile,
    status: statusOf(state),
    jobs: counts.jobs,
    stops: counts.stops,
    decisions: openDecisions(state).map(({ id }) => id),
    updatedAt,
    knowledge: Object.fromEntries(knowledge),
    lessons: state.applied ? [] : state.lessons,
  };
}
