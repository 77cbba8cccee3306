import { expect, test } from "vitest";
import { beyondBaseline, lacksOf, weighTests } from "../../src/checks/against-baseline.ts";
import { canFail } from "../../src/checks/can-fail.ts";
import { lostTests } from "../../src/checks/concerns.ts";
import { againstFloor } from "../../src/checks/floor.ts";
import { blocks } from "../../src/checks/result.ts";
import { isTestFile } from "../../src/checks/test-lists.ts";
import { judge } from "../../src/runs/proof/verdict.ts";

/** A run of one command, from each test's status. */
function ran(statuses, listed = true) {
  const tests = Object.entries(statuses).map(([id, status]) => ({ id, status }));
  const count = (...wanted) => tests.filter(({ status }) => wanted.includes(status)).length;
  const [passed, failed] = [count("passed"), count("failed", "error")];
  const outcome = { command: "npm test", directory: ".", exitCode: Number(failed > 0), passed, failed, output: "" };
  return judge([{ ...outcome, ...(listed && { tests }) }], 1000);
}

const BASELINE = ran({ a: "passed", old: "failed" });

test.each([
  ["all pass", [{ a: "passed", old: "passed" }], "pass", []],
  ["an old failure stays", [{ a: "passed", old: "failed" }], "pass", [/minor 1 test failed before the run/]],
  [
    "an old test fails once",
    [
      { a: "failed", old: "passed" },
      { a: "passed", old: "passed" },
    ],
    "pass",
    [/minor .*flaky/],
  ],
  [
    "a new test fails once",
    [
      { a: "passed", b: "failed" },
      { a: "passed", b: "passed" },
    ],
    "pass",
    [/major .*flaky/],
  ],
  [
    "a test fails twice",
    [
      { a: "failed", b: "passed" },
      { a: "failed", b: "passed" },
    ],
    "fail",
    [],
  ],
  ["a test fails and then hides", [{ a: "failed", b: "passed" }, { b: "passed" }], "fail", []],
  ["an old failure stops loading", [{ a: "passed", old: "error" }], "fail", []],
  ["only the old failure is left", [{ old: "failed" }], "fail", []],
])("where %s, the tests run no more often than needed", async (_, runs, status, concerns) => {
  const left = runs.map((statuses) => ran(statuses));
  const result = await weighTests(async () => left.shift(), BASELINE);
  expect([result.status, left]).toEqual([status, []]);
  expect(result.concerns?.map(({ severity, problem }) => `${severity} ${problem}`) ?? []).toEqual(
    concerns.map((pattern) => expect.stringMatching(pattern)),
  );
});

test("a baseline is asked about only where it fails for more than single tests", () => {
  const asks = (result) => lacksOf(result).length > 0;
  const cured = { ...ran({ a: "failed" }), findings: [{ problem: "No port.", fix: "Run `pawl grant --port 5432`." }] };
  expect([BASELINE, ran({ a: "failed" }), ran({})].map(asks)).toEqual([false, false, false]);
  expect([ran({ a: "passed", b: "error" }), ran({ a: "failed" }, false), cured].map(asks)).toEqual([true, true, true]);
});

test("a regression test that Pawl cannot judge goes to a person, and one that was already failing will do", () => {
  const after = ran({ a: "passed", old: "passed", b: "passed" });
  const verdict = (before, changed) => canFail({ after, before, earlier: [BASELINE], changed }, true);
  const doubted = { status: "not_verified", advisory: true, concerns: [{ severity: "major" }] };
  expect(verdict(BASELINE, ["src/a.js"]).status).toBe("pass");
  expect(verdict(ran({ a: "passed" }), ["src/lib.rs"])).toMatchObject(doubted);
  expect(verdict(ran({ b: "failed" }, false), ["test/b.js"])).toMatchObject(doubted);
  expect(blocks(verdict(ran({ a: "passed" }), ["src/a.js"]))).toBe(true);
});

test("without lists of tests, deleted files and a lower count still show", () => {
  const [before, after] = [ran({ a: "passed", b: "passed" }, false), ran({ a: "passed" }, false)];
  expect(lostTests([before], after, ["spec/b.js", "src/b.js"]).map(({ problem }) => problem)).toEqual([
    "Test files were deleted: spec/b.js.",
    "1 test fewer passed than before.",
  ]);
});

test("a second fault of an old kind is new, and one that only moved is not", () => {
  const lint = (...lines) => ({ status: "fail", findings: lines.map((line) => ({ file: "a", line, problem: "x" })) });
  expect(blocks(beyondBaseline("lint", lint(7), lint(3), ["a"]))).toBe(false);
  expect(beyondBaseline("lint", lint(7, 9), lint(3), ["a"])).toEqual(lint(9));
  const unable = { ...lint(1), status: "not_verified" };
  expect(beyondBaseline("lint", unable, unable, [])).toMatchObject({
    advisory: true,
    concerns: [{ severity: "major" }],
  });
});

test("a floor is met only by a measure that reaches it", () => {
  const results = [80, 79.9, undefined].map((share) => againstFloor(share, 80));
  expect(results.map(({ status, concerns }) => [status, concerns?.[0].severity])).toEqual([
    ["pass", undefined],
    ["fail", "minor"],
    ["not_verified", "minor"],
  ]);
  expect(results.some(blocks)).toBe(false);
});

test("test files are told from source by their paths", () => {
  const tests = ["a.test.ts", "pkg/a_test.go", "test_a.py", "tests/a.rs", "src/test/A.java", "A.Tests/B.cs", "test.js"];
  expect(tests.filter((path) => !isTestFile(path))).toEqual([]);
  expect(["src/latest.js", "contest/a.py", "src/attest.go", "Contest.java", "testing.ts"].filter(isTestFile)).toEqual(
    [],
  );
});
