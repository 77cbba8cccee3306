import type { Limits } from "../flow/events.ts";
import { leastJobs, type Plan, type PlannedStage } from "../flow/plan.ts";
import type { Proposal } from "./propose.ts";
import type { Exposure } from "./start.ts";

export interface PlanReport extends Pick<Plan, "profile" | "depth" | "pace"> {
  run?: string;
  task: string;
  why: string;
  existingCode: boolean;
  stages: PlannedStage[];
  checkpoints: { kind: string; title: string; parts: string[] }[];
  stops: number;
  /** When nothing has to be redone. */
  jobs: number;
  limits: Limits;
  /** Secret files that no job or test will see. */
  withheld: string[];
  worker?: Exposure;
}

export function planReport(proposal: Proposal, worker?: Exposure): PlanReport {
  const { id, task, why, existingCode, plan, limits, snapshot } = proposal;
  return {
    run: worker && id,
    task,
    profile: plan.profile,
    why,
    existingCode,
    depth: plan.depth,
    pace: plan.pace,
    stages: plan.stages,
    checkpoints: plan.checkpoints.map(({ kind, title, parts }) => ({
      kind,
      title,
      parts: parts.map((part) => part.title),
    })),
    stops: plan.checkpoints.length,
    jobs: leastJobs(plan),
    limits,
    withheld: snapshot.withheld,
    worker,
  };
}
