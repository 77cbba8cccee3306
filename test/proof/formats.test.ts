import { expect, test } from "vitest";
import { readDiagnostics } from "../../src/checks/reports/diagnostics.ts";
import { readJest } from "../../src/checks/reports/json-reports.ts";
import { readTap } from "../../src/checks/reports/printed-reports.ts";
import { outcomesOf, type Reported } from "../../src/checks/reports/reported.ts";
import { readJunit, readTrx } from "../../src/checks/reports/xml-reports.ts";

const place = { root: "/checkout", directory: "." };
const jestTest = (title: string, status: string) => ({ ancestorTitles: ["cart"], title, status });
const jestFiles = [
  { name: "/checkout/a.js", status: "failed", assertionResults: [jestTest("x", "failed"), jestTest("y", "todo")] },
  { name: "/checkout/b.js", status: "failed", assertionResults: [] },
];
const tap = `TAP version 14
# Subtest: a.js
    # Subtest: cart
        not ok 1 - x
        ok 2 - y # SKIP
    not ok 1 - cart # time=3ms
    ok 2 - z
not ok 1 - a.js # time=9ms
# Subtest: b.js
    1..0 # no tests found
not ok 2 - b.js`;
const junit = `<?xml version="1.0"?><testsuite><testcase classname="A" name="x &lt; 1"><error/></testcase>
<testcase classname="A" name="y"><system-out><![CDATA[<failure>]]></system-out></testcase></testsuite>
<?xml version="1.0"?><testsuite><testcase classname="B" name="initializationError"><failure/></testcase></testsuite>`;
const trx = `<TestRun><Results><UnitTestResult testName="A.x" outcome="Failed"/><UnitTestResult testName="A.y" outcome="NotExecuted"/></Results></TestRun>`;

test.each<[string, Reported[], string[]]>([
  [
    "jest",
    readJest(JSON.stringify({ testResults: jestFiles })),
    ["a.js > cart > x: failed", "a.js > cart > y: skipped", "b.js: error"],
  ],
  ["half a report", readJest('{"testResults":[{'), []],
  ["TAP", readTap(tap), ["a.js > cart > x: failed", "a.js > cart > y: skipped", "a.js > z: passed", "b.js: error"]],
  ["JUnit", readJunit(junit), ["A > x < 1: failed", "A > y: passed", "B > initializationError: error"]],
  ["TRX", readTrx(trx), ["A.x: failed", "A.y: skipped"]],
])("results from %s", (_format, reported, expected) => {
  expect(outcomesOf(reported, place).map(({ id, status }) => `${id}: ${status}`)).toEqual(expected);
});

test.each([
  ["eslint", "\nweb/src/a.ts\n  7:23  error  wrong  semi\n\n✖ 1 problem"],
  ["biome", "src/a.ts:7:1 lint/suspicious/noDebugger  FIXABLE  ━━━━━\n\n  × wrong\n"],
  ["tsc", "src/a.ts(7,7): error TS2322: wrong"],
  ["ruff", "F401 [*] wrong\n --> src/a.ts:7:8\n  |"],
  ["mypy", "src/a.ts:7: error: wrong\nsrc/a.ts:9: note: see above\nelsewhere.py:1: error: not ours"],
])("findings from %s", (_tool, output) => {
  expect(readDiagnostics(output, { ...place, directory: "web" }, new Set(["web/src/a.ts"]))).toEqual([
    { file: "web/src/a.ts", line: 7, problem: expect.stringContaining("wrong") },
  ]);
});
