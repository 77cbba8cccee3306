import * as z from "zod/mini";
import { someOf } from "../base/text.ts";
import { UNIT_KINDS, type Unit } from "../flow/unit.ts";
import { names, oneOf, safeName } from "../method/fields.ts";
import { lineOf, readYaml, type Source } from "../method/read-yaml.ts";
import { leavesOf, mentionedIds } from "./ids.ts";
import { type Outline, outlineOf } from "./markdown.ts";
import type { CheckFinding } from "./result.ts";
import type { Document } from "./scene.ts";

const MOST_UNITS = 128;

/** A unit's folder lies beside those of these stages. */
const CONSTRUCTION_STAGES = [
  "functional-design",
  "nfr-requirements",
  "nfr-design",
  "infrastructure-design",
  "code-generation",
  "build-and-test",
  "ci-pipeline",
];

const blockSchema = z.strictObject({
  units: z
    .array(z.strictObject({ name: safeName, kind: z.nullish(oneOf(UNIT_KINDS)), depends_on: names }))
    .check(z.minLength(1, "List at least one unit."), z.maxLength(MOST_UNITS, `List at most ${MOST_UNITS} units.`)),
});

/**
 * Pure. The units are given whenever the block is sound, even if the map is not, with each after those that it depends
 * on. Without a map they have no ids. `taken` are the names that no unit may have.
 */
export function readUnits(
  block: Document,
  map: Document | undefined,
  requirementIds: string[],
  taken: string[] = CONSTRUCTION_STAGES,
): { units?: Unit[]; findings: CheckFinding[] } {
  const file = block.path;
  const blocks = outlineOf(block.text).fences.filter(({ content }) => /^[\s{]*"?units"? *:/m.test(content));
  const [fence, second] = blocks;
  if (!fence || second) {
    const problem = `There are ${blocks.length} code blocks that list units.`;
    const fix = "Give exactly one ```yaml block that starts with `units:`, as the template does.";
    return { findings: [{ file, line: second?.line ?? 1, problem, fix }] };
  }
  const source = { file, text: fence.content, line: fence.line + 1 };
  const read = readYaml(blockSchema, source);
  if (read.findings) return { findings: read.findings };
  const listed = read.value.units.map(
    ({ name, kind, depends_on }): Unit => ({
      name,
      ...(kind && { kind }),
      dependsOn: [...new Set(depends_on)],
      ids: [],
    }),
  );
  const faults = namingFaults(listed, source, taken);
  if (faults.length > 0) return { findings: faults };
  const units = inDependencyOrder(listed);
  if (units.length < listed.length) return { findings: [cycleIn(listed, units, source)] };
  return map ? assign(units, map, requirementIds) : { units, findings: [] };
}

function namingFaults(units: Unit[], source: Source, taken: string[]): CheckFinding[] {
  const known = units.map(({ name }) => name);
  return units.flatMap(({ name, dependsOn }, index) => {
    const at = (field: string, problem: string, fix: string): CheckFinding[] => [
      { file: source.file, line: lineOf(source, ["units", index, field]), problem, fix },
    ];
    if (known.indexOf(name) < index) return at("name", `Two units are called "${name}".`, "Rename or merge them.");
    if (taken.includes(name)) return at("name", `"${name}" is the name of a stage.`, "Call the unit something else.");
    const unknown = someOf(dependsOn.filter((other) => !known.includes(other)));
    const problem = `${name} depends on ${unknown}, which the block does not list.`;
    return unknown ? at("depends_on", problem, `Use only: ${someOf(known)}.`) : [];
  });
}

/** Always takes the first unit that is ready. Those that wait on a cycle are left out. */
function inDependencyOrder(units: Unit[]): Unit[] {
  const placed = new Map<string, Unit>();
  const ready = ({ name, dependsOn }: Unit): boolean => !placed.has(name) && dependsOn.every((one) => placed.has(one));
  for (let unit = units.find(ready); unit; unit = units.find(ready)) placed.set(unit.name, unit);
  return [...placed.values()];
}

function cycleIn(units: Unit[], placed: Unit[], source: Source): CheckFinding {
  const stuck = units.filter((unit) => !placed.includes(unit));
  const path: Unit[] = [];
  let unit = stuck[0];
  while (unit && !path.includes(unit)) {
    const { dependsOn } = unit;
    path.push(unit);
    unit = stuck.find(({ name }) => dependsOn.includes(name));
  }
  const cycle = unit ? [...path.slice(path.indexOf(unit)), unit] : path;
  return {
    file: source.file,
    line: lineOf(source, ["units", unit ? units.indexOf(unit) : 0, "depends_on"]),
    problem: `The dependencies form a cycle: ${cycle.map(({ name }) => name).join(" → ")}.`,
    fix: "Drop one of them, merge those units, or move what they share into a unit that comes earlier.",
  };
}

function assign(units: Unit[], map: Document, requirementIds: string[]): { units: Unit[]; findings: CheckFinding[] } {
  const file = map.path;
  const owed = leavesOf(requirementIds);
  const held = new Map(units.map(({ name }) => [name, new Set<string>()]));
  const findings: CheckFinding[] = [];
  const rows = tableRows(map.text);
  for (const [first, ...rest] of rows) {
    const mentions = mentionedIds({ headings: [], fences: [], prose: rest });
    if (!first || mentions.length === 0) continue;
    const { line } = first;
    const named = first.text
      .replace(/\(.*?\)|[*_`[\]]/g, "")
      .toLowerCase()
      .split(",")
      .map((name) => name.trim());
    for (const name of named.filter((one) => !held.has(one))) {
      const fix = `Start the row with one of: ${someOf([...held.keys()])}.`;
      findings.push({ file, line, problem: `There is no unit called "${name}".`, fix });
    }
    for (const { id, implied } of mentions) {
      const meant = owed.filter((own) => own === id || own.startsWith(`${id}.`));
      const fix = `Use only ${someOf(owed, 20)}.`;
      if (meant.length === 0 && !implied)
        findings.push({ file, line, problem: `${id} is not among the requirements.`, fix });
      for (const name of named) for (const own of meant) held.get(name)?.add(own);
    }
  }
  const orphans = owed.filter((id) => ![...held.values()].some((ids) => ids.has(id)));
  if (orphans.length > 0) {
    const fix = "Put each id in a table row that starts with the name of the unit that meets it.";
    findings.push({ file, line: rows[0]?.[0]?.line ?? 1, problem: `No unit has ${orphans.join(", ")}.`, fix });
  }
  return {
    units: units.map((unit) => ({ ...unit, ids: owed.filter((id) => held.get(unit.name)?.has(id)) })),
    findings,
  };
}

/** The filled cells of each row below a header. Only cells share a line. */
function tableRows(markdown: string): Outline["prose"][] {
  const lines = markdown.split(/\r\n?|\n/);
  const rows = new Map<number, Outline["prose"]>();
  for (const cell of outlineOf(markdown).prose) rows.set(cell.line, [...(rows.get(cell.line) ?? []), cell]);
  const isHeader = (line: number): boolean => /^(?=.*\|)(?=.*-)[\s|:>-]+$/.test(lines[line] ?? "");
  return [...rows].filter(([line, cells]) => cells.length > 1 && !isHeader(line)).map(([, cells]) => cells);
}
