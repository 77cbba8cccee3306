import { counted, oneLine, someOf } from "../../base/text.ts";
import { describeFinding } from "../../checks/describe.ts";
import type { MatrixRow } from "../../checks/matrix.ts";
import type { Review } from "../../runs/review.ts";
import { type Lines, paint } from "../output.ts";
import { section } from "./decision.ts";
import { flowed } from "./flowed.ts";

const MOST_ROWS = 8;
const MOST_NOTES = 12;

/** What the checks of the source showed beside the tests' counts. */
export function renderProof({ parts, matrix }: Review): Lines {
  const checks = parts.flatMap((part) => part.checks);
  const latest = [...new Map(checks.map((check) => [check.name, check])).values()];
  const clean = latest.filter(({ name, status }) => status === "pass" && ["lint", "types", "standards"].includes(name));
  const warnings = clean.flatMap(({ findings }) => findings.map(describeFinding));
  const notes = [...new Set([...warnings, ...checks.flatMap((check) => check.notes ?? [])])];
  const rows = matrix.length > MOST_ROWS ? matrix.filter(({ status }) => status !== "passed") : matrix;
  const passed = matrix.length - rows.length;
  return [
    clean.length > 0 && `  Also passed: ${clean.map(({ name }) => name).join(", ")}`,
    notes.slice(0, MOST_NOTES).map((note) => flowed("  ", paint("dim", oneLine(note)))),
    notes.length > MOST_NOTES && paint("dim", `  and ${notes.length - MOST_NOTES} more, in inspect-review --json`),
    section("Requirements and their tests", [
      rows.slice(0, MOST_ROWS).map(renderRow),
      rows.length > MOST_ROWS && `  Also without a passing test: ${someOf(rows.slice(MOST_ROWS).map(({ id }) => id))}`,
      passed > 0 && `  ${passed} of ${matrix.length} have tests that passed.`,
    ]),
  ];
}

function renderRow({ id, files, tests, status }: MatrixRow): string {
  const passed = tests.filter((test) => test.status === "passed").length;
  const results = {
    passed: paint("green", `${counted(passed, "test")} passed`),
    not_passed: paint("red", `${passed} of ${counted(tests.length, "test")} passed`),
    untested: paint("yellow", "no test that ran is named for it"),
  };
  return `  ${paint("cyan", id)} ${results[status]}${files.length > 0 ? paint("dim", `  ${oneLine(someOf(files, 3))}`) : ""}`;
}
