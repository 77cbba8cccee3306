import { counted } from "../base/text.ts";
import { concern, namesOf } from "./concerns.ts";
import type { CheckResult, Judged } from "./result.ts";
import { having, isTestFile, mayHoldTests, testsIn, those } from "./test-lists.ts";

export interface Comparison {
  /** The tests on the new source. */
  after: CheckResult;
  /** The same tests on the source as it was. */
  before: CheckResult;
  /** Runs from before the change, which tell old tests from new. */
  earlier: CheckResult[];
  changed: string[];
}

const WRITE_ONE =
  "Write a test that calls only what existed before and asserts the right result, so that the fault itself fails it. " +
  "If no test can show this change, a person can move the run to another profile with `pawl recompose`.";

/** Whether the tests tell the new source from the old. Where that is not `required`, the answer never blocks. */
export function canFail({ after, before, earlier, changed }: Comparison, required: boolean): Judged {
  const known = testsIn({ commands: earlier.flatMap(({ commands = [] }) => commands) });
  const [then, passing] = [testsIn(before), having(testsIn(after), "passed")];
  const turned = those(passing, (_, key) => then.get(key)?.status === "failed");
  const added = those(passing, (_, key) => !known.has(key));
  const idle = those(added, (_, key) => then.get(key)?.status === "passed");
  const unloaded = those(added, (_, key) => !then.has(key) || then.get(key)?.status === "error");
  const notes = [
    turned.size > 0 &&
      `${counted(turned.size, "test")} failed without the change and passed with it: ${namesOf(turned)}.`,
    idle.size > 0 && `${counted(idle.size, "new test")} passed without the change too: ${namesOf(idle)}.`,
    unloaded.size > 0 &&
      `${counted(unloaded.size, "new test")} could not be loaded without the change: ${namesOf(unloaded)}.`,
  ].filter((note) => note !== false);
  if (turned.size > 0) return { status: "pass", findings: [], notes };

  const failures = ({ commands = [] }: Pick<CheckResult, "commands"> = {}): number =>
    commands.reduce((sum, { tests, failed }) => sum + (tests ? 0 : (failed ?? 0)), 0);
  const unknowable = [
    failures(before) > 0 &&
      "The runner names no tests, so Pawl cannot tell whether one failed without the change or only did not load.",
    unloaded.size > 0 &&
      changed.some((path) => mayHoldTests(path) && !isTestFile(path)) &&
      !changed.some(isTestFile) &&
      "The new tests share a file with the change, so Pawl could not run them without it.",
  ].find((why) => why !== false);
  if (unknowable) {
    const concerns = required
      ? [concern("major", unknowable, "Read the test, and accept this if it shows the fault.")]
      : [];
    return { status: "not_verified", advisory: true, findings: [], concerns, notes: required ? [] : [unknowable] };
  }
  const none = changed.some(mayHoldTests) ? "No test fails without the change." : "No test was added or changed.";
  if (!required) return { status: "fail", advisory: true, findings: [], notes: notes.length > 0 ? notes : [none] };
  const loading = unloaded.size > 0 ? ["Failing to load is not failing."] : [];
  return { status: "fail", findings: [{ problem: [none, ...notes, ...loading].join(" "), fix: WRITE_ONE }] };
}
