import { type Artifact, EACH_UNIT, type Plan, type PlannedPart } from "./plan.ts";
import type { Unit } from "./unit.ts";

export const RESULT = "The result";

/** A part, and the title of the checkpoint that settles it. */
export type Placed = [PlannedPart & { unit?: Unit; definition?: string }, string];

export function inOrder(plan: Plan, units: Unit[]): Placed[] {
  return plan.pace === "stage" ? eachAlone(plan, place(plan, units)) : place(plan, units);
}

/** Documents come before the source that rests on them, the merge after all source, and operations last. */
function place(plan: Plan, units: Unit[]): Placed[] {
  const followsOperation = (part: PlannedPart, index: number): boolean =>
    plan.parts.slice(0, index + 1).some(({ stage, operation }) => stage === part.stage && operation !== undefined);
  const late = plan.parts.filter(followsOperation);
  const work = plan.parts.filter((part) => !late.includes(part));
  const firstBuilt = work.findIndex(({ perUnit, writesSource }) => perUnit || writesSource);
  const [early, rest] = firstBuilt < 0 ? [[], work] : [work.slice(0, firstBuilt), work.slice(firstBuilt)];
  const perUnit = rest.filter((part) => part.perUnit);
  const rank = ({ writesSource, merges }: PlannedPart): number => (merges ? 1 : writesSource ? 0 : 2);
  const closing = rest.filter((part) => !part.perUnit).toSorted((a, b) => (firstBuilt < 0 ? 0 : rank(a) - rank(b)));
  const titleOf = (part: PlannedPart, index: number): string =>
    perUnit.length > 0
      ? (part.checkpoint ?? early.slice(index).find(({ checkpoint }) => checkpoint)?.checkpoint ?? "Design")
      : "Before code";
  return [
    ...early.map((part, index): Placed => [part, titleOf(part, index)]),
    ...placeUnits(plan, perUnit, units),
    ...closing.map((part): Placed => [part, RESULT]),
    ...late.map((part): Placed => [part, part.operation === undefined ? `After ${part.title}` : part.title]),
  ];
}

function placeUnits({ skeleton, pace }: Plan, planned: PlannedPart[], units: Unit[]): Placed[] {
  const build = (some: Unit[], plans: string, code: string): Placed[] => {
    const parts = some.flatMap((unit) => planned.flatMap((part) => forUnit(part, unit)));
    const placed = parts.map((part): Placed => [part, part.writesSource ? code : plans]);
    return pace === "stage" ? placed : placed.toSorted(([a], [b]) => Number(a.writesSource) - Number(b.writesSource));
  };
  if (!skeleton || units.length < 2) return build(units, "Before code", RESULT);
  return [
    ...build(units.slice(0, 1), "Skeleton plan", "Skeleton"),
    ...build(units.slice(1), "The other units' plans", RESULT),
  ];
}

function forUnit(part: PlannedPart, unit: Unit): Placed[0][] {
  const outputs = artifactsOf(part.outputs, [unit]);
  if (outputs.length === 0 && !part.writesSource) return [];
  const inputs = artifactsOf(part.inputs, [unit]);
  return [
    {
      ...part,
      id: `${part.id}@${unit.name}`,
      definition: part.id,
      title: `${part.title} (${unit.name})`,
      unit,
      outputs,
      inputs,
    },
  ];
}

export function artifactsOf(artifacts: Artifact[], units: Unit[]): Artifact[] {
  return artifacts.flatMap((artifact) => {
    if (!artifact.path.includes(EACH_UNIT)) return [artifact];
    const owing = units.filter(({ kind }) => !kind || (artifact.unitKinds?.includes(kind) ?? true));
    return owing.map(({ name }) => ({
      ...artifact,
      by: `${artifact.by}@${name}`,
      path: artifact.path.replace(EACH_UNIT, name),
    }));
  });
}

function eachAlone({ planApproval }: Plan, placed: Placed[]): Placed[] {
  const last = placed.findLastIndex(([, title]) => title === RESULT);
  return placed.map(([part, title], index): Placed => {
    if (index >= last) return [part, title];
    const [following] = placed[index + 1] ?? [];
    const joinsPlan =
      !planApproval && !part.writesSource && !following?.writesSource && placed[index + 2]?.[0].writesSource;
    return [part, joinsPlan && following ? following.title : part.title];
  });
}
