import { expect, test } from "vitest";
import { textOf } from "../../src/base/text.ts";
import { declaredCommands } from "../../src/checks/declared-commands.ts";
import { checkDocuments } from "../../src/checks/documents.ts";
import { definedIds, mentionedIds } from "../../src/checks/ids.ts";
import { outlineOf } from "../../src/checks/markdown.ts";

const TEMPLATE = "# Title\n\n## Why\n<the reason for it>\n\n## How\n<the way to it>\n";

function problems(name, text, more = {}, inputs = []) {
  const [result] = checkDocuments([name], [{ path: "doc.md", text, template: TEMPLATE, lines: 10, ...more }], inputs);
  return result.findings.map(({ line, problem }) => `${line}: ${problem}`);
}

const ids = (find, text) => find(outlineOf(text)).map(({ id }) => id);

test.each([
  "## Why\nFaster login\n## How\nCache",
  "## Why\r\nFaster login\r\n## How\r\nCache\r\n",
  "## Why\r\nFaster login\n## How\rCache",
  "\uFEFF## Why\nFaster login\n\n\n\n## How\nCache",
  "## 理由\n速いログイン\n## 方法\n```sh\nnpm test\n```",
  "Why\n---\nFaster\n\nHow\n---\n### In detail\nCache",
])("the sections of %j are all there", (text) => {
  expect(problems("required-sections", textOf(Buffer.from(text)))).toEqual([]);
});

test("a section that is missing, empty, fenced or still a placeholder is a finding", () => {
  expect(problems("required-sections", "## Why\nSo\n```\n## How\n```")).toEqual([
    '1: doc.md has 1 of the 2 "##" sections of its template.',
  ]);
  expect(problems("required-sections", "## Why\n<!-- later -->\n## How\n<the way to it>")).toEqual([
    '1: The section "Why" is empty.',
    "4: A placeholder from the template is still there.",
  ]);
});

test("length counts what must be read, and spares a person's own text", () => {
  expect(problems("length", "line\n\n".repeat(15))).toEqual([]);
  expect(problems("length", "line\n".repeat(16))).toEqual(["1: doc.md takes 16 lines to read, and its budget is 10."]);
  expect(problems("length", "word ".repeat(1000))).toHaveLength(1);
  expect(problems("length", "line\n".repeat(99), { lines: null })).toEqual([]);
});

test("ids are found in any language and spelling, but not in fences or other words", () => {
  expect(ids(definedIds, "## 機能要件\n- FR-1：利用者はログアウトできる")).toEqual(["FR1"]);
  expect(ids(definedIds, "### ＦＲ２\n\n| **nfr-03** | unlike FR9 |\n|---|---|\n\n1. [x] `FR4.1` so")).toEqual([
    "FR2",
    "NFR3",
    "FR4.1",
  ]);
  expect(ids(mentionedIds, "XFR1 FR2x 要件FR3を\n\n~~~\n- FR4\n~~~\n<!-- FR5 -->")).toEqual(["FR3"]);
  expect(ids(mentionedIds, "FR1–FR3, NFR1-2; FR7 - 20 items")).toEqual(["FR1", "FR2", "FR3", "NFR1", "NFR2", "FR7"]);
});

test("coverage goes by whole ids, and an invented one is a finding", () => {
  const requirements = [{ path: "r.md", ids: "defines", text: "- FR-1 a\n- FR-10 b\n- NFR-1 c" }];
  const text = "Meets FR-001 and **NFR-1**.\nAlso FR2.";
  expect(problems("upstream-coverage", text, { ids: "covers" }, requirements)).toEqual([
    "1: doc.md does not account for FR10.",
  ]);
  expect(problems("traceability", text, {}, requirements)).toEqual(["2: FR2 is not among the requirements."]);
  expect(problems("traceability", "It should work well.", { ids: "defines" })).toEqual([
    "1: doc.md defines no requirement id.",
  ]);
});

test("a range of details mentions each of them", () => {
  expect(ids(mentionedIds, "FR-1.1〜1.3, FR2.1–FR2.2, FR3.9-FR4.1")).toEqual([
    "FR1.1",
    "FR1.2",
    "FR1.3",
    "FR2.1",
    "FR2.2",
    "FR3.9",
    "FR4.1",
  ]);
});

test("what a run holds may be cited from any document, and nothing else", () => {
  const background = {
    task: "See FR-77 and [Q4] in the brief",
    documents: [
      { path: "r.md", ids: "defines", text: "- FR1: a" },
      { path: "user-stories/stories.md", text: "- US1.1: b\n  - AC1.1.1: c" },
    ],
    answered: ["Q1"],
    memory: "team\n- M1: Use tabs.",
  };
  const found = (text) =>
    checkDocuments(
      ["traceability", "claim-sources"],
      [{ path: "doc.md", text, template: "", lines: null }],
      [],
      undefined,
      background,
    ).flatMap(({ findings }) => findings.map(({ line, problem }) => `${line}: ${problem}`));
  expect(
    found("FR1/2、FR77、US1、AC1.1.1、BR9 を満たす [Q1] [Q4] [memory:M1] [memory:team] [Q2](a.md) `rows[Q3]`"),
  ).toEqual([]);
  expect(found("US1.2 and NFR1\n\n[Q7]: so\n\n- 理由［Ｑ１, Q2］ `[memory:M3]`\n\n```\n[Q9] FR9\n```")).toEqual([
    "1: US1.2 is not among the stories.",
    "1: NFR1 is not among the requirements.",
    "3: [Q7] cites a question that was never answered.",
    "5: [Q2] cites a question that was never answered.",
    "5: [memory:M3] cites a rule that memory does not hold.",
  ]);
});

test("a check that Pawl does not know never passes", () => {
  expect(checkDocuments(["vibes"], [], [])[0].status).toBe("not_verified");
});

test("commands are read from shell blocks alone", () => {
  const text =
    "```sh\r\n# all\r\nnpm test\r\nnode --test \\\r\n  a.js\r\n```\n```js\nrun()\n```\n```Console\n$ pytest\n3 passed\n```";
  expect(declaredCommands(text)).toEqual(["npm test", "node --test a.js", "pytest"]);
});
