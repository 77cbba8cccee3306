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

/** What no repair is asked for, and a person must accept. A policy can pass only a minor one. */
export interface Concern {
  severity: "major" | "minor";
  where: string;
  problem: string;
  fix: string;
  /** The same for as long as the cause is, however little of it `problem` has room for. */
  cause: string;
}

/** A result, as it is weighed in a run. */
export interface Judged extends CheckResult {
  /** It is shown as it is, and does not block. */
  advisory?: boolean;
  concerns?: Concern[];
  /** What the reviewer and the person should know. */
  notes?: string[];
}

/** A check that could not run blocks just as one that failed. */
export function blocks({ status, advisory }: Judged): boolean {
  return !advisory && (status === "fail" || status === "not_verified");
}
