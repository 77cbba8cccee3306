import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digestOf } from "../../src/base/digest.ts";
import { checkDirectory } from "../../src/runs/folder-check/report.ts";
import { Home } from "../../src/runs/home.ts";
import { newWorld } from "../support/worlds.ts";

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const sections = (text) => `## One\n${text}\n\n## Two\nNothing.\n`;

async function checked(files) {
  const world = newWorld({ files, git: false });
  const report = await checkDirectory(world.workspace, { home: new Home(world.home) });
  const findings = report.checks.flatMap((check) => check.findings);
  return { ...report, said: findings.map(({ file, line, problem }) => `${file.split("/").at(-1)}:${line} ${problem}`) };
}

const SPEC = {
  "requirements.md":
    "# 要件\n\n## 一覧\n\n### 要件 1: 貸出\n\n#### 基準\n\n1. a\n   1. nested\n2. b\n\n### 要件 2\n\n1. c\n1. d\n",
  "design.md": "## 設計\n**Requirements:** Node 20.19\n\n**Version: 3.4**\n\n**Validates: Requirements 1.1**\n",
  "tasks.md":
    "- [x] 1. a\n  - _要件: 1.1-2.1_\n  - [ ]\\* 1.1 b\n\n1. [-] c\n\n+ [~] d\n\n~~~\n- [ ] example\n~~~\n- _Requirements: 2.2 with 100 runs_\n",
};

test.each([
  ["as written", (text) => text],
  ["with no-break spaces", (text) => text.replaceAll(" ", "\u00a0")],
  ["with a byte order mark and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("a translated Kiro spec %s is clean, and each result names its bytes", async (_, save) => {
  const files = Object.fromEntries(
    Object.entries(SPEC).map(([path, text]) => [`.kiro/specs/loans/${path}`, save(text)]),
  );
  const { said, tasks, checks } = await checked(files);
  expect([said, tasks]).toEqual([[], { done: 1, total: 4 }]);
  expect(checks.map(({ status }) => status)).toEqual(["pass", "pass", "pass"]);
  expect(checks[0].files[".kiro/specs/loans/tasks.md"]).toBe(digestOf(save(SPEC["tasks.md"])));
});

test("a spec's invented and forgotten criteria are found", async () => {
  const bugfix = {
    "bugfix.md": "## Bug\n1.1 WHEN a\n\n2.1 WHEN b\n\n3.1 WHEN c\n",
    "tasks.md": "- [ ] a\n  - _Requirements: 2.1_\n",
  };
  const labelled = {
    "requirements.md": "## 機能要件\n- FR-1：a\n- FR-10 b\n",
    "tasks.md": "- [ ] a\n  - _Requirements: FR-001_\n",
  };
  const tasks = "- [ ] a\n  - _Requirements: 1, 2.1, 2.3_\n";
  const { said } = await checked({
    ...inFolder("a", { ...SPEC, "tasks.md": tasks }),
    ...inFolder("b", bugfix),
    ...inFolder("c", labelled),
  });
  expect(said).toEqual([
    "tasks.md:2 2.3 is not among the requirements.",
    "tasks.md:1 tasks.md does not account for 2.2.",
    "tasks.md:1 tasks.md does not account for 3.1.",
    "tasks.md:1 tasks.md does not account for FR10.",
  ]);
});

test("a version 1 folder's answers are read however they are typed", async () => {
  const answers = [
    "[Answer]:A",
    "[Answer]B",
    "**[Answer]:** a, B",
    "[answer]：\nNeither",
    "[Answer]: ___",
    "[Answer]: E",
    "",
  ];
  const questions = answers.map(
    (answer, at) => `## 質問 ${at + 1}\nA) one\nB) Other (after the [Answer]: tag)\n\n${answer}\n`,
  );
  const { said, folders } = await checked(
    inFolder("aidlc-docs/inception", {
      "requirements/requirements.md": "### FR-01: a\n### NFR-01: b\n",
      "requirements/requirement-verification-questions.md": `${questions.join("\n")}\n~~~\n[Answer]:\n~~~`,
      "user-stories/stories.md": "### US-01: a\nMeets FR-01.",
      "plans/execution-plan.md": "- [x] US-01\n- [ ] US-02",
    }),
  );
  expect(folders).toEqual([{ path: "aidlc-docs", format: "aidlc-1", tasks: { done: 1, total: 2 } }]);
  expect(said.map((one) => one.replace(/^requirement-\S+ /, ""))).toEqual([
    "execution-plan.md:2 US2 is not among the stories.",
    "Q5 has no answer.",
    "Q6 has no option E.",
    "Q7 has no answer.",
  ]);
});

test("a fork of version 2 is checked for sources, coverage, units and stages", async () => {
  const register =
    '## Sources\n- [memory:M1] `team.md#Style`: "Use tabs."\n- [memory:M2] `team.md#Style`: "Use Perl."\n';
  const coverage = [
    { id: "FR2", status: "OK", target: "US1.1" },
    { id: "FR3", status: "GAP" },
  ];
  const { said } = await checked({
    "fork/spaces/default/memory/team.md": "## Style\n- Use tabs.\n",
    ...inFolder("fork/spaces/default/intents/1-a", {
      "fork-state.md": "- [x] state-init — EXECUTE\n- [x] user-stories — EXECUTE\n- [x] feasibility — EXECUTE\n",
      "ideation/intent-capture/intent-capture-questions.md": `${register}\n## Q1. Who?\n[Answer]: Members\n`,
      "ideation/intent-capture/intent-statement.md": sections("So [Q1] [memory:M1].\nAnd [Q2] [memory:M2]."),
      "inception/requirements-analysis/requirements-analysis-questions.md": "## Q2. When?\n[Answer]: Now\n",
      "inception/requirements-analysis/requirements.md": "## All\n- FR1 a [Q2]\n- FR2 b\n- FR3 c\n- FR4 d\n",
      "inception/user-stories/stories.md": sections("- US1.1 (FR1)"),
      "inception/user-stories/traceability.json": JSON.stringify({ upstream_ids: ["FR2", "FR3"], coverage }),
      "inception/units-generation/unit-of-work-dependency.md": sections(
        "```yaml\nunits:\n  - { name: a, depends_on: [a] }\n```",
      ),
    }),
  });
  expect(said).toEqual([
    'requirements.md:1 requirements.md has 1 of the 2 "##" sections that the method asks for.',
    "traceability.json:1 FR3 is marked GAP.",
    "stories.md:1 stories.md does not account for FR4.",
    "intent-statement.md:3 [Q2] cites a question that was never answered.",
    "intent-statement.md:3 [memory:M2] cites a rule that memory does not hold.",
    "unit-of-work-dependency.md:4 The dependencies form a cycle: a → a.",
    "fork-state.md:3 feasibility is marked done, and has no documents.",
  ]);
});

test("nothing to check, and a file that cannot be read, both block", async () => {
  const world = newWorld({ files: { "docs/design.md": "Ours.", "operations/a.md": "" }, git: false });
  expect(await world.json("check")).toMatchObject({ code: 1, checks: [{ name: "files", status: "not_verified" }] });
  world.write(inFolder("my spec", { "requirements.md": "- FR1 a", "tasks.md": Buffer.from("- [ ] FR1", "utf16le") }));
  symlinkSync("../docs/design.md", join(world.workspace, "my spec/design.md"));
  const { code, out } = await world.pawl("check", "--format", "sarif");
  const { results, invocations } = JSON.parse(out).runs[0];
  expect([code, invocations]).toEqual([1, [{ executionSuccessful: false }]]);
  expect(results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri)).toEqual([
    "my%20spec/design.md",
    "my%20spec/tasks.md",
  ]);
});

test("what the demo writes is clean", async () => {
  const world = newWorld({ files: {}, git: false });
  await world.pawl("demo", "--workspace", ".");
  const { code, folders, checks } = await world.json("check");
  expect([code, folders.map(({ format }) => format)]).toEqual([0, ["pawl"]]);
  expect(checks.find(({ name }) => name === "upstream-coverage").status).toBe("pass");
});
