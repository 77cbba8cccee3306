import type { Part, Plan } from "./plan.ts";
import { artifactsOf, type Placed } from "./route-order.ts";
import type { Unit } from "./unit.ts";

/** Works out what each part waits for and starts from. */
export function link(plan: Plan, placed: Placed[]): Part[] {
  const units = [...new Set(placed.flatMap(([{ unit }]) => unit ?? []))];
  const [first] = units;
  const titles = new Map(placed.map(([{ id }, title]) => [id, title]));
  const merged = placed.some(([{ merges }]) => merges);
  const parts: Part[] = [];
  const code: Part[] = [];
  const lastOf = new Map<Unit | undefined, string>();
  for (const [planned, title] of placed) {
    const { unit, id, writesSource } = planned;
    const owners = unit && [unit.name, ...unit.dependsOn, ...(plan.skeleton && first ? [first.name] : [])];
    // With units, what must work beside them starts from the first, so that no conflict of theirs is its concern.
    const beside = first && writesSource && !planned.merges && merged;
    const base = planned.merges
      ? code
      : owners
        ? code.filter((other) => owners.includes(other.unit?.name ?? ""))
        : code.slice(beside ? 0 : -1, beside ? 1 : undefined);
    const builtOn = base.length > 0 ? base.map((other) => other.id) : unit || writesSource ? plan.inherits : [];
    const previous = unit ? lastOf.get(unit) : parts.at(-1)?.unit && !planned.merges ? undefined : parts.at(-1)?.id;
    // No source rests on a document that is approved only together with it.
    const inputs = artifactsOf(planned.inputs, units).filter(
      ({ by }) => titles.has(by) && (!writesSource || titles.get(by) !== title),
    );
    const after = [...new Set([...(previous ? [previous] : []), ...builtOn, ...inputs.map(({ by }) => by)])];
    const part: Part = {
      ...planned,
      definition: planned.definition ?? id,
      inputs,
      after,
      builtOn,
      restsOnSource: writesSource && !merged,
    };
    if (part.merges && code.filter((other) => other.unit).length < 2) part.reviews = 0;
    if (part.merges && builtOn.length < 2) Object.assign(part, { merges: false, authored: false, writesSource: false });
    parts.push(part);
    if (part.writesSource) code.push(part);
    lastOf.set(unit, id);
  }
  return parts;
}
