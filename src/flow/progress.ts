import { isApproved } from "./digests.ts";
import { frontierOf, next } from "./next.ts";
import type { Part, PlannedStage } from "./plan.ts";
import { isAttached, type PartState, type RunState, stateOf } from "./state.ts";
import { NOTHING_USED, sum, type UsageReport, usageIn } from "./tally.ts";

export type RunStatus = "running" | "waiting" | "completed" | "failed" | "budget_exhausted" | "cancelled";

/** `waiting` is written and checked, and not yet approved. */
export type StageStatus = "pending" | "running" | "waiting" | "completed" | "failed" | "skipped";

export interface StageProgress extends Omit<PlannedStage, "leftOut"> {
  status: StageStatus;
  reason?: string;
  usage: UsageReport;
}

export interface UnitProgress {
  name: string;
  status: StageStatus;
}

const STOPPED: Record<string, RunStatus> = { failure: "failed", budget: "budget_exhausted" };

/** `running` here means that there is work to do. Whether anyone is doing it is not in the ledger. */
export function statusOf(state: RunState): RunStatus {
  if (state.ending) return state.ending.status;
  const steps = next(state);
  const stalls = steps.every((step) => step.do === "ask" || (step.do === "await" && isAttached(state, step.job.kind)));
  if (!stalls) return "running";
  const [first] = steps;
  if (first?.do !== "ask") return "waiting";
  const failed = first.decision.kind === "operation" && stateOf(state, first.decision.part.id).operation.problem;
  return failed ? "failed" : (STOPPED[first.decision.kind] ?? "waiting");
}

export function progressOf(state: RunState): { stages: StageProgress[]; units: UnitProgress[] } {
  const statuses = partStatuses(state);
  const statusOfAll = (parts: Part[]): StageStatus => overall(parts.map((part) => statuses.get(part) ?? "pending"));
  const stages = state.plan.stages.map(({ leftOut, ...stage }): StageProgress => {
    const parts = state.route.parts.filter((part) => part.stage === stage.slug);
    const own = parts.map(({ id }) => stateOf(state, id));
    const usage = usageIn(
      own.reduce((total, { tally }) => sum(total, tally), NOTHING_USED),
      state.started.worker.brokered,
    );
    const status = leftOut ? "skipped" : statusOfAll(parts);
    const unneeded =
      parts.length === 0 && state.plan.parts.some((part) => part.stage === stage.slug)
        ? "no unit is of a kind that needs it"
        : undefined;
    const inapplicable = own.length > 1 ? "it applies to no unit" : own[0]?.draft?.skipped;
    const reason = leftOut ?? unneeded ?? whySkipped(own) ?? (status === "skipped" ? inapplicable : undefined);
    return { ...stage, status: reason ? "skipped" : status, reason, usage };
  });
  const units = (state.units ?? []).map(
    ({ name }): UnitProgress => ({
      name,
      status: state.skippedUnits.includes(name)
        ? "skipped"
        : statusOfAll(state.route.parts.filter(({ unit }) => unit?.name === name)),
    }),
  );
  return { stages, units };
}

function overall(statuses: StageStatus[]): StageStatus {
  const left = statuses.filter((status) => status !== "skipped");
  if (left.length === 0) return statuses.length > 0 ? "skipped" : "completed";
  if (left.includes("failed")) return "failed";
  if (left.every((status) => status === left[0])) return left[0] ?? "pending";
  return left.includes("waiting") && !left.includes("running") ? "waiting" : "running";
}

/** Whatever comes after unfinished work is pending, since it may have to be redone. */
function partStatuses(state: RunState): Map<Part, StageStatus> {
  const { ready, due } = frontierOf(state);
  const statusOfPart = (part: Part): StageStatus => {
    const { job, draft, questions, operation } = stateOf(state, part.id);
    const step = due.get(part);
    if (ready.has(part.id)) {
      if (draft?.skipped || operation.phase === "skipped") return "skipped";
      return part.operation !== undefined || isApproved(state, part) ? "completed" : "waiting";
    }
    if (step?.do === "ask" && (step.decision.kind === "failure" || operation.problem)) return "failed";
    return step && !state.ending && (job || draft || questions.length > 0 || operation.phase === "started")
      ? "running"
      : "pending";
  };
  return new Map(state.route.parts.map((part) => [part, statusOfPart(part)]));
}

function whySkipped(parts: PartState[]): string | undefined {
  const operation = parts.find((part) => part.operation.phase === "skipped")?.operation;
  const earlier = operation?.receipt && !operation.problem ? ", after it had succeeded on earlier source" : "";
  return operation && `a person skipped it${earlier}`;
}
