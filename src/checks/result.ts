export type CheckStatus = "pass" | "fail" | "not_verified" | "not_applicable";

export interface CheckFinding {
  file?: string;
  line?: number;
  problem: string;
  fix: string;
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
}

export interface CheckResult {
  status: CheckStatus;
  findings: CheckFinding[];
  commands?: CommandOutcome[];
}

/** A check that could not run blocks just as one that failed. */
export function blocks(result: CheckResult): boolean {
  return result.status === "fail" || result.status === "not_verified";
}
