import type { Digest } from "../../base/digest.ts";
import type { CheckFinding, CheckResult } from "../../checks/result.ts";
import type { Level } from "../../checks/standards/parse.ts";

export interface NamedCheck extends CheckResult {
  name: string;
  /** Only a standard's finding has a level. */
  findings: (CheckFinding & { level?: Level })[];
  /** The SHA-256 of each file that it read. */
  files: Record<string, Digest>;
  rules?: { name: string; level: Level; status: CheckResult["status"] }[];
}
