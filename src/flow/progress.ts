import { isApproved } from "./digests.ts";
import { next, stepFor } from "./next.ts";
import { type Part, type PlannedStage, partsOf } from "./plan.ts";
import { type RunState, stateOf } from "./state.ts";

export type RunStatus = "running" | "waiting" | "completed" | "failed" | "budget_exhausted" | "cancelled";

/** `waiting` is written and checked, and not yet approved. */
export type StageStatus = "pending" | "running" | "waiting" | "completed" | "failed" | "skipped";

export interface StageProgress extends Pick<PlannedStage, "slug" | "number" | "name" | "phase"> {
  status: StageStatus;
  reason?: string;
}

const STOPPED: Record<string, RunStatus> = { failure: "failed", budget: "budget_exhausted" };

/** `running` here means that there is work to do. Whether anyone is doing it is not in the ledger. */
export function statusOf(state: RunState): RunStatus {
  if (state.ending) return state.ending.status;
  const [step] = next(state);
  if (step?.do === "ask") return STOPPED[step.decision.kind] ?? "waiting";
  return step?.do === "await" && state.started.worker.kind === "attached" ? "waiting" : "running";
}

export function stagesOf(state: RunState): StageProgress[] {
  const parts = partsOf(state.started.plan);
  const statuses = partStatuses(state, parts);
  return state.started.plan.stages.map(({ leftOut, ...stage }) => {
    const own = parts.filter((part) => part.stage === stage.slug);
    const reason = leftOut ?? own.map(({ id }) => stateOf(state, id).draft?.skipped).find(Boolean);
    if (reason) return { ...stage, status: "skipped", reason };
    const [first = "completed", ...rest] = own.map((part) => statuses.get(part) ?? "pending");
    const status = first === "completed" ? (rest.find((one) => one !== "completed") ?? first) : first;
    return { ...stage, status: status === "pending" && first === "completed" ? "running" : status };
  });
}

/** Whatever comes after unfinished work is pending, since it may have to be redone. */
function partStatuses(state: RunState, parts: Part[]): Map<Part, StageStatus> {
  const statuses = new Map<Part, StageStatus>();
  for (const part of parts) {
    const step = stepFor(state, part);
    if (!step) {
      statuses.set(part, isApproved(state, part) ? "completed" : "waiting");
      continue;
    }
    const { job, draft, questions } = stateOf(state, part.id);
    const touched = !state.ending && (job || draft || questions.length > 0);
    const failed = step.do === "ask" && step.decision.kind === "failure";
    statuses.set(part, failed ? "failed" : touched ? "running" : "pending");
    break;
  }
  return statuses;
}
