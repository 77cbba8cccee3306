import { basename } from "node:path/posix";
import type { CheckFinding, CheckResult, CommandOutcome } from "./result.ts";

export function describeFinding({ file, line, problem, fix }: CheckFinding): string {
  const place = file && !problem.startsWith(basename(file)) ? `${file}${line ? `:${line}` : ""}: ` : "";
  return `${place}${problem} ${fix}`;
}

export function describeCommand({ command, directory }: Pick<CommandOutcome, "command" | "directory">): string {
  return directory === "." ? command : `${command} (in ${directory})`;
}

/** Such as "npm test: 4 passed, 1 failed". */
export function describeOutcomes({ commands = [] }: CheckResult): string[] {
  return commands.map((outcome) => {
    const { passed, failed, exitCode } = outcome;
    const counts = passed === null ? "no tests counted" : `${passed} passed${failed ? `, ${failed} failed` : ""}`;
    return `${describeCommand(outcome)}: ${counts}${exitCode === 0 || failed ? "" : `, exit ${exitCode ?? "by signal"}`}`;
  });
}
