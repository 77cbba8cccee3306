import { relative } from "node:path/posix";
import { someOf } from "../base/text.ts";
import type { MatrixRow } from "../checks/matrix.ts";
import type { Plan } from "../flow/plan.ts";
import { document, literal } from "./record-text.ts";

/** Pure. The matrix as the method's two files, by path, in the folder of the stage that merges. */
export function matrixViews({ record, parts, stages }: Plan, matrix: MatrixRow[]): [string, string][] {
  const stage = stages.find(({ slug }) => slug === parts.find(({ merges }) => merges)?.stage);
  if (!stage || matrix.length === 0) return [];
  const folder = `${record}/${stage.phase}/${stage.slug}`;
  const rows = matrix.map(({ id, text, design, files, tests, status }) => {
    const documents = design.map((path) => relative(`/${record}`, `/${path}`));
    const results = tests.map((test) => `${test.id} (${test.status})`);
    const cells = [`${id}: ${text}`, ...[documents, files, results].map((list) => someOf(list, 20) || "none")];
    return `| ${[...cells, status.replace("_", " ")].map(literal).join(" | ")} |`;
  });
  const table = document([
    "# Cross-unit traceability",
    "## Requirements",
    ["| Requirement | Design | Files | Tests | Result |", "|---|---|---|---|---|", ...rows].join("\n"),
    "## Sources",
    "The code summaries name the files and tests. Only files that the run changed are listed, and only tests that the runner reported, with its results.",
  ]);
  const coverage = matrix.map(({ id, files, tests, status }) => {
    const target = files[0] ?? tests[0]?.file ?? tests[0]?.id;
    return status === "passed" ? { id, status: "OK", target } : { id, status: "GAP" };
  });
  const json = { stage: stage.slug, upstream_ids: matrix.map(({ id }) => id), coverage };
  return [
    [`${folder}/cross-unit-traceability.md`, table],
    [`${folder}/traceability.json`, `${JSON.stringify(json, null, 2)}\n`],
  ];
}
