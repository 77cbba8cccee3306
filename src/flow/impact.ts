import { basisOf, contentOf, isApproved } from "./digests.ts";
import type { Amendment } from "./events.ts";
import { amended } from "./evolve-ruling.ts";
import type { Part } from "./plan.ts";
import { leastJobs } from "./route.ts";
import { type RunState, stateOf } from "./state.ts";

/** What applying an amendment would do to finished work. Each list holds titles. */
export interface Impact {
  /** It rests on what changes, and will be revised. */
  redone: string[];
  /** It is revised only if what it rests on comes out different. */
  mayFollow: string[];
  reviewedAgain: string[];
  approvedAgain: string[];
  added: string[];
  removed: string[];
  stands: number;
  /** For the whole plan, before and after. */
  stops: [number, number];
  jobs: [number, number];
}

export function impactOf(before: RunState, amendment: Amendment): Impact {
  const after = amended(before, amendment);
  const drafted = after.route.parts.filter(({ id }) => stateOf(after, id).draft);
  const redone = drafted.filter((part) => stateOf(after, part.id).draft?.basis !== basisOf(after, part));
  const moving = new Set(redone.map(({ id }) => id));
  const mayFollow = drafted.filter((part) => {
    const sources = [...part.inputs.map(({ by }) => by), ...(part.merges ? part.builtOn : [])];
    return !moving.has(part.id) && sources.some((id) => moving.has(id)) && moving.add(part.id);
  });
  const others = drafted.filter(({ id }) => !moving.has(id));
  const wasApproved = ({ id }: Part): boolean =>
    [before.route.byId.get(id)].some((old) => old && isApproved(before, old));
  const stages = ({ plan }: RunState): string[] =>
    plan.stages.filter(({ leftOut }) => !leftOut).map(({ name }) => name);
  const titles = (parts: Part[]): string[] => parts.map(({ title }) => title);
  return {
    redone: titles(redone),
    mayFollow: titles(mayFollow),
    reviewedAgain: titles(
      others.filter((part) => part.reviews > 0 && stateOf(after, part.id).review?.subject !== contentOf(after, part)),
    ),
    approvedAgain: titles(others.filter((part) => wasApproved(part) && !isApproved(after, part))),
    added: stages(after).filter((name) => !stages(before).includes(name)),
    removed: stages(before).filter((name) => !stages(after).includes(name)),
    stands: others.length,
    stops: [before.route.checkpoints.length, after.route.checkpoints.length],
    jobs: [leastJobs(before.route), leastJobs(after.route)],
  };
}
