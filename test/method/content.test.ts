import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { outlineOf } from "../../src/checks/markdown.ts";
import { readUnits } from "../../src/checks/units.ts";
import { loadMethod } from "../../src/runs/project/load-method.ts";

const { method, weakens } = loadMethod();
const stages = Object.values(method.stages);
const parts = stages.flatMap((stage) => stage.parts);
const artifacts = parts.flatMap(({ produces }) => produces);
const part = (id: string) => parts.find((one) => one.id === id);
const slugs = (holds) => stages.filter(holds).map(({ slug }) => slug);

test("the method is whole, and survives being stored with a run", () => {
  expect([stages.length, Object.keys(method.roles).length, weakens]).toEqual([33, 14, []]);
  expect(Object.fromEntries(Object.values(method.profiles).map(({ name, stages }) => [name, stages.length]))).toEqual({
    ...{ enterprise: 33, feature: 33, workshop: 26, mvp: 23, classic: 18, infra: 13 },
    ...{ refactor: 10, "security-patch": 10, express: 10, bugfix: 9, poc: 8 },
  });
  expect(JSON.parse(JSON.stringify(method))).toEqual(method);
});

test("the stages that the flow treats specially are marked", () => {
  expect(stages.filter(({ perUnit }) => perUnit).map(({ number }) => number)).toEqual([
    "3.1",
    "3.2",
    "3.3",
    "3.4",
    "3.5",
  ]);
  expect([...new Set(stages.flatMap(({ checkpoint }) => checkpoint ?? []))]).toEqual([
    "Ideation",
    "Requirements",
    "Design and units",
  ]);
  expect(slugs(({ deploys }) => deploys)).toEqual(["deployment-execution"]);
  expect(slugs(({ essential }) => essential).slice(3)).toEqual([
    "requirements-analysis",
    "code-generation",
    "build-and-test",
  ]);
  expect(part("build-and-test")).toMatchObject({
    merges: true,
    writesSource: true,
    checks: ["tests", "lint", "types", "standards", "coverage"],
    produces: [],
  });
  expect(part("code-generation/code").checks).toEqual([
    "required-sections",
    "length",
    "traceability",
    "upstream-coverage",
    "claim-sources",
    "tests",
    "regression",
    "new-tests",
    "lint",
    "types",
    "standards",
  ]);
  expect(part("units-generation").checks).toEqual([
    "required-sections",
    "length",
    "traceability",
    "claim-sources",
    "units",
  ]);
});

test("source is written only from documents that are approved before code", () => {
  const beforeCode = parts.slice(0, parts.indexOf(part("code-generation/code"))).filter((one) => !one.writesSource);
  const approved = beforeCode.flatMap(({ produces }) => produces.map(({ id }) => id));
  const read = parts.filter(({ writesSource }) => writesSource).flatMap(({ consumes }) => consumes);
  expect(read.filter((id) => !approved.includes(id))).toEqual([]);
});

test.each(parts.filter(({ author }) => author))("the brief of $id is small and says first when to stop", (one) => {
  const texts = [method.jobs.author, method.roles[one.author.role], one.author.procedure];
  expect(Buffer.byteLength([...texts, ...one.produces.map(({ template }) => template)].join("\n\n"))).toBeLessThan(
    5000,
  );
  expect(one.author.procedure.split("\n")[0].includes("not_applicable")).toBe(one.conditional);
});

test.each(artifacts)("the template of $id has sections and fits its budgets", ({ template, lines }) => {
  expect(outlineOf(template).headings.filter(({ level }) => level === 2).length).toBeGreaterThanOrEqual(2);
  const length = template.split("\n").filter(Boolean).length;
  expect(lines.filter((budget) => budget > 0 && budget < length)).toEqual([]);
  expect(lines).toEqual(lines.toSorted((a, b) => a - b));
});

test("at standard depth, the documents that must be written for one checkpoint are a few hundred lines", () => {
  const owed = (holds): number =>
    stages
      .filter(holds)
      .flatMap((stage) => stage.parts.filter(({ writesSource }) => !writesSource))
      .flatMap(({ produces }) => produces.filter(({ optional }) => !optional))
      .reduce((sum, { lines }) => sum + lines[1], 0);
  const shared = ["Ideation", "Requirements", "Design and units"].map((title) => owed((s) => s.checkpoint === title));
  expect(Math.max(...shared, 2 * owed(({ perUnit }) => perUnit))).toBeLessThanOrEqual(400);
});

test("the templates for units are read as units, and no unit can take a construction stage's name", () => {
  const [block, map] = ["units", "map"].map((lists) => ({
    path: lists,
    text: artifacts.find((artifact) => artifact.lists === lists).template,
  }));
  expect(readUnits(block, map, ["FR1", "NFR1"])).toMatchObject({ findings: [], units: [{ ids: ["FR1", "NFR1"] }, {}] });
  for (const slug of slugs(({ phase }) => phase === "construction")) {
    const text = block.text.replace("second-unit", slug);
    expect(readUnits({ ...block, text }, undefined, []).findings[0].problem).toBe(`"${slug}" is the name of a stage.`);
  }
});

test("the manual lists every stage and profile", () => {
  const manual = readFileSync(new URL("../../docs/method.md", import.meta.url), "utf8");
  const rows = [
    ...stages.map(({ number, slug }) => `| ${number} | ${slug} |`),
    ...Object.keys(method.profiles).map((name) => `| ${name} |`),
  ];
  expect(rows.filter((row) => !manual.includes(row))).toEqual([]);
});
