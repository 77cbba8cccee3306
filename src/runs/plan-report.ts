import type { Limits } from "../flow/limits.ts";
import type { Plan, PlannedStage } from "../flow/plan.ts";
import { leastJobs, type Route, routeOf } from "../flow/route.ts";
import type { Exposure } from "./exposure.ts";
import type { Journal } from "./journal.ts";
import type { Proposal } from "./propose.ts";

export interface PlanReport extends Pick<Plan, "profile" | "depth" | "testStrategy" | "pace" | "disabled"> {
  run?: string;
  task: string;
  why?: string;
  existingCode: boolean;
  roots: string[];
  stages: PlannedStage[];
  checkpoints: {
    kind: string;
    title: string;
    parts: { id: string; title: string; unit?: string; after: string[] }[];
  }[];
  /** Without operations, each of which is a stop of its own. */
  stops: number;
  operations: number;
  /** When nothing has to be redone. Until the units are known, it is for two of them. */
  jobs: number;
  unitsKnown: boolean;
  limits: Limits;
  /** Titles of the parts that an earlier run has done. */
  reused: string[];
  /** Files that no job or test will see. */
  withheld: string[];
  worker?: Exposure;
}

export function planReport(
  { id, task, why, roots, plan, limits, snapshot, adopted }: Proposal,
  worker?: Exposure,
): PlanReport {
  const route = routeOf(plan);
  const reused = route.parts.filter((part) => adopted[part.id]?.current);
  const laidOut = layOut(plan, route);
  const jobs = laidOut.jobs - leastJobs({ ...route, parts: reused });
  const unitsKnown = !plan.parts.some(({ perUnit }) => perUnit);
  return {
    run: worker && id,
    task,
    why,
    roots,
    ...laidOut,
    jobs,
    unitsKnown,
    limits,
    reused: reused.map(({ title }) => title),
    withheld: snapshot.withheld,
    worker,
  };
}

export function planOfRun({ id, state }: Journal): PlanReport {
  const unitsKnown = state.units !== undefined || !state.plan.parts.some(({ perUnit }) => perUnit);
  return {
    run: id,
    task: state.started.task,
    roots: [],
    ...layOut(state.plan, state.route),
    unitsKnown,
    limits: state.limits,
    reused: [],
    withheld: [],
  };
}

function layOut(
  plan: Plan,
  route: Route,
): Omit<PlanReport, "task" | "roots" | "unitsKnown" | "limits" | "reused" | "withheld"> {
  const { profile, depth, testStrategy, pace, disabled, stages } = plan;
  const checkpoints = route.checkpoints.map(({ kind, title, parts }) => ({
    kind,
    title,
    parts: parts.map(({ id, title, unit, after }) => ({ id, title, unit: unit?.name, after })),
  }));
  const stops = checkpoints.findIndex(({ kind }) => kind === "result") + 1;
  const operations = checkpoints.filter(({ kind }) => kind === "operation").length;
  return {
    profile,
    existingCode: plan.given.existingCode,
    depth,
    testStrategy,
    pace,
    disabled,
    stages,
    checkpoints,
    stops,
    operations,
    jobs: leastJobs(route),
  };
}
