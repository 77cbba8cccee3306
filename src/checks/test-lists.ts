import type { CheckResult, CommandOutcome, TestOutcome } from "./result.ts";

/** Tests by a name that is the same in every run. */
export type Tests = Map<string, TestOutcome>;

const TEST_PATH =
  /(?:^|\/)(?:tests?|specs?|e2e|__(?:tests|mocks|snapshots|fixtures)__|testdata|[^/]+\.tests?)\/|(?:^|[/._-])(?:tests?|spec)\.[^/]+$|(?:^|\/)(?:test[_-][^/]+|conftest\.py|(?:vitest|jest)\.(?:config|setup)\.[^/]+)$/i;
const TEST_CLASS = /[a-z0-9]Tests?\.(?:java|kt|cs)$/;
const WORST_LAST = ["skipped", "passed", "failed", "error"];

/** Tests, and what only they use. */
export function isTestFile(path: string): boolean {
  return TEST_PATH.test(path) || TEST_CLASS.test(path);
}

/** Rust keeps unit tests in the file that they test. */
export function mayHoldTests(path: string): boolean {
  return isTestFile(path) || path.endsWith(".rs");
}

/** Where a test ran twice, its worse result counts. */
export function testsIn({ commands = [] }: Pick<CheckResult, "commands"> = {}): Tests {
  const tests: Tests = new Map();
  for (const { directory, tests: listed = [] } of commands) {
    for (const test of listed) {
      const key = `${test.file ?? directory}\0${test.id}`;
      if (WORST_LAST.indexOf(test.status) > WORST_LAST.indexOf(tests.get(key)?.status ?? "")) tests.set(key, test);
    }
  }
  return tests;
}

export function those(tests: Tests, holds: (test: TestOutcome, key: string) => boolean): Tests {
  return new Map([...tests].filter(([key, test]) => holds(test, key)));
}

export function having(tests: Tests, status: TestOutcome["status"]): Tests {
  return those(tests, (test) => test.status === status);
}

export function wentWrong({ exitCode, failed, tests = [] }: CommandOutcome): boolean {
  return exitCode !== 0 || Boolean(failed) || tests.some(({ status }) => status === "failed" || status === "error");
}

/** The command ran to its end, and what went wrong is tests that can be named. */
export function failedSingly({ exitCode, tests = [] }: CommandOutcome): boolean {
  const statuses = tests.map(({ status }) => status);
  return exitCode !== null && statuses.includes("failed") && !statuses.includes("error");
}
