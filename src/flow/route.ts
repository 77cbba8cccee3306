import type { CheckpointKind, Part, Plan } from "./plan.ts";
import { link } from "./route-links.ts";
import { inOrder, RESULT } from "./route-order.ts";
import type { Unit } from "./unit.ts";

export interface Checkpoint {
  kind: CheckpointKind | "operation";
  title: string;
  /** In an order in which they can be done. */
  parts: Part[];
}

/** A plan laid out for its units. It is derived, and never stored. */
export interface Route {
  checkpoints: Checkpoint[];
  parts: Part[];
  byId: Map<string, Part>;
}

/** Until the real ones are known, two show all the stops that units can bring. */
const STAND_INS: Unit[] = ["first unit", "other units"].map((name) => ({ name, dependsOn: [], ids: [] }));

export function routeOf(plan: Plan, units: Unit[] = STAND_INS): Route {
  const placed = inOrder(plan, units);
  const parts = link(plan, placed);
  const checkpoints: Checkpoint[] = [];
  placed.forEach(([, title], index) => {
    if (title !== placed[index - 1]?.[1]) checkpoints.push({ kind: "stage", title, parts: [] });
    checkpoints.at(-1)?.parts.push(...parts.slice(index, index + 1));
  });
  checkpoints.forEach((checkpoint, index) => {
    if (checkpoint.parts.some(({ operation }) => operation !== undefined)) checkpoint.kind = "operation";
    else if (checkpoint.title === RESULT) checkpoint.kind = "result";
    else if (checkpoints[index + 1]?.parts[0]?.writesSource) checkpoint.kind = "plan";
  });
  return { checkpoints, parts, byId: new Map(parts.map((part) => [part.id, part])) };
}

export function partById({ byId }: Route, id: string): Part {
  const part = byId.get(id);
  if (!part) throw new Error(`The plan has no part "${id}".`);
  return part;
}

/** The jobs that the route takes when nothing has to be redone. */
export function leastJobs({ parts }: Route): number {
  const team = ({ team }: Part): number => (team ? team.roles.length + Number(team.mode !== "pipeline") : 0);
  return parts.reduce(
    (jobs, part) => jobs + Number(part.authored && !part.merges) + team(part) + Math.min(part.reviews, 1),
    0,
  );
}
