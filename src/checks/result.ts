export type CheckStatus = "pass" | "fail" | "not_verified" | "not_applicable";

export interface CheckFinding {
  file?: string;
  line?: number;
  problem: string;
  fix: string;
}

/** One test, as its runner reported it. `error` is a file or suite that could not be loaded or built. */
export interface TestOutcome {
  /** The same for the same test in another run: no times, line numbers or paths of a checkout. */
  id: string;
  /** Relative to the project root, where the runner says. */
  file?: string;
  status: "passed" | "failed" | "skipped" | "error";
}

/** One command that Pawl ran itself. Counts are null where the runner printed none. */
export interface CommandOutcome {
  command: string;
  /** Relative to the project root; "." for the root. */
  directory: string;
  exitCode: number | null;
  passed: number | null;
  failed: number | null;
  /** The part of the output worth reading, a few kilobytes at most. */
  output: string;
  /** Absent where the runner has no machine format that Pawl reads. */
  tests?: TestOutcome[];
}

export interface CheckResult {
  status: CheckStatus;
  findings: CheckFinding[];
  commands?: CommandOutcome[];
  /** The percentage of lines that the tests ran, where that was asked for. Null where it could not be measured. */
  coverage?: { lines: number } | null;
}

export function resultOf(findings: CheckFinding[]): CheckResult {
  return { status: findings.length > 0 ? "fail" : "pass", findings };
}

/** A check that could not run blocks just as one that failed. */
export function blocks(result: CheckResult): boolean {
  return result.status === "fail" || result.status === "not_verified";
}
