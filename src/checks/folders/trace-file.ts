import * as z from "zod/mini";
import { listOf, names, oneOf } from "../../method/fields.ts";
import { lineOf, readYaml } from "../../method/read-yaml.ts";
import { ALL_IDS, type Mention, mentionedIds } from "../ids.ts";
import type { CheckFinding } from "../result.ts";

const row = z.object({
  id: z.string(),
  status: oneOf(["ok", "deferred", "n/a", "gap", "orphan"]),
  target: z.nullish(z.union([z.string(), z.array(z.string())])),
});

const schema = z.object({
  upstream_ids: names,
  coverage: z.array(row).check(z.minLength(1, "Give a row for each upstream id.")),
  reverse: listOf(row),
});

/** Version 2's `traceability.json`: its own faults, and the ids that it names. */
export function readTraceFile(file: string, text: string): { findings: CheckFinding[]; mentions: Mention[] } {
  const source = { file, text };
  const prose = text.split("\n").map((one, index) => ({ text: one, line: index + 1, heading: false }));
  const mentions = mentionedIds({ headings: [], fences: [], prose }, ALL_IDS);
  const read = readYaml(schema, source);
  if (read.findings) return { findings: read.findings, mentions };
  const { upstream_ids: declared, coverage } = read.value;
  const faults: [path: PropertyKey[], problem: string, fix: string][] = [];
  for (const list of ["coverage", "reverse"] as const) {
    for (const [index, { id, status, target }] of read.value[list].entries()) {
      if (status === "gap" || status === "orphan")
        faults.push([[list, index], `${id} is marked ${status.toUpperCase()}.`, "Meet it, or defer it with a target."]);
      else if (!target?.length)
        faults.push([[list, index], `${id} has no target.`, "Say where it is met, or why not."]);
      if (list === "coverage" && !declared.includes(id))
        faults.push([[list, index], `${id} is not in upstream_ids.`, "Add it there, or remove the row."]);
    }
  }
  for (const [index, id] of declared.entries()) {
    if (!coverage.some((one) => one.id === id))
      faults.push([["upstream_ids", index], `${id} has no row.`, "Add one to coverage."]);
  }
  const findings = faults
    .slice(0, 50)
    .map(([path, problem, fix]) => ({ file, line: lineOf(source, path), problem, fix }));
  return { findings, mentions };
}
