import type { Decision } from "./decision.ts";
import { approvalSubject, isApproved } from "./digests.ts";
import { ask, type Step, stepFor, stepInFlight } from "./lifecycle.ts";
import { spentLimits } from "./limits.ts";
import type { Part } from "./plan.ts";
import { type RunState, stateOf } from "./state.ts";

/** How far the run has come. */
export interface Frontier {
  /** The parts that need nothing more than approval. */
  ready: Set<string>;
  /** What each part that is due needs. */
  due: Map<Part, Step>;
  /** What follows where no part is due. */
  afterwards?: Step;
}

const STEPS = new WeakMap<RunState, Step[]>();

/** Pure. The steps that are possible now, side by side: none once the run has ended, and at least one before. */
export function next(state: RunState): Step[] {
  const steps = STEPS.get(state) ?? stepsOf(state);
  STEPS.set(state, steps);
  return steps;
}

export function openDecisions(state: RunState): Decision[] {
  return next(state).flatMap((step) => (step.do === "ask" ? step.decision : []));
}

export function frontierOf(state: RunState): Frontier {
  const ready = new Set(state.plan.inherits);
  const due = new Map<Part, Step>();
  for (const checkpoint of state.route.checkpoints) {
    const { kind, parts } = checkpoint;
    for (const part of parts) {
      if (!part.after.every((id) => ready.has(id))) continue;
      const step = stepFor(state, part);
      if (step) due.set(part, step);
      else ready.add(part.id);
    }
    if (due.size > 0) return { ready, due };
    if (kind === "operation" || parts.every((part) => isApproved(state, part))) continue;
    const subjects = Object.fromEntries(parts.map((part) => [part.id, approvalSubject(state, part)]));
    return { ready, due, afterwards: ask(state, { kind, checkpoint, subjects }) };
  }
  return { ready, due, afterwards: { do: "finish" } };
}

function stepsOf(state: RunState): Step[] {
  if (state.ending) return [];
  if (!state.methodAccepted) return [ask(state, { kind: "method", weakens: state.started.weakens })];
  if (!state.baseline) return [{ do: "baseline" }];
  const { lacks, waived } = state.baseline;
  if (lacks.length > 0 && !waived) return [ask(state, { kind: "baseline", lacks })];
  const out = state.route.parts.filter((part) => stepInFlight(state, part));
  const landing = out.flatMap((part) => stepInFlight(state, part) ?? []);
  if (state.amendment)
    return out.length > 0 ? landing : [ask(state, { kind: "amendment", amendment: state.amendment })];
  const { due, afterwards } = frontierOf(state);
  // Going back to earlier work waits for what is out, so that no job finds the route changed under it.
  if (out.some((part) => !due.has(part))) return landing;
  return afterwards ? [afterwards] : withinLimits(state, due);
}

/** Checks cost no model time, so a spent budget never keeps finished work from reaching a person. */
function withinLimits(state: RunState, due: Map<Part, Step>): Step[] {
  const held = [...due].flatMap(([part, step]) => {
    const { job } = stateOf(state, part.id);
    const holds =
      job && !job.evicted && job.phase !== "failed" && step.do !== "start" && (step.do !== "ask" || job.pause);
    return holds ? [job.slot] : [];
  });
  const free = Array.from({ length: state.started.worker.parallel }, (_, slot) => slot).filter(
    (slot) => !held.includes(slot),
  );
  const spent = spentLimits(state);
  const steps: Step[] = [];
  let overBudget: Step | undefined;
  for (const step of due.values()) {
    const costs = step.do === "start" || step.do === "repair" || step.do === "resume";
    const limit = costs ? spent.find((name) => name !== "jobs" || step.do === "start") : undefined;
    if (limit) overBudget ??= ask(state, { kind: "budget", spent: limit });
    else if (step.do !== "start") steps.push(step);
    else if (free.length > 0) steps.push({ ...step, slot: free.shift() ?? 0 });
  }
  return overBudget ? [...steps, overBudget] : steps;
}
