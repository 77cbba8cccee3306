import { basename } from "node:path/posix";
import type { CheckFinding, CheckResult, CommandOutcome, Judged } from "./result.ts";

export function describeFinding({ file, line, problem, fix }: CheckFinding): string {
  const place = file && !problem.startsWith(basename(file)) ? `${file}${line ? `:${line}` : ""}: ` : "";
  return `${place}${problem} ${fix}`;
}

export function describeCommand({ command, directory }: Pick<CommandOutcome, "command" | "directory">): string {
  return directory === "." ? command : `${command} (in ${directory})`;
}

/** The tests by their counts, any other check by its status, and then what it has to say. */
export function describeCheck(result: Judged & { name: string }): string[] {
  const { name, status, notes = [], concerns = [] } = result;
  const outcomes = name === "tests" ? describeOutcomes(result) : [`${name}: ${status.replace("_", " ")}`];
  return [...outcomes, ...notes, ...concerns.map(({ problem }) => problem)];
}

/** Such as "npm test: 4 passed, 1 failed". */
export function describeOutcomes({ commands = [] }: CheckResult): string[] {
  return commands.map((outcome) => {
    const { passed, failed, exitCode } = outcome;
    const counts = passed === null ? "no tests counted" : `${passed} passed${failed ? `, ${failed} failed` : ""}`;
    return `${describeCommand(outcome)}: ${counts}${exitCode === 0 || failed ? "" : `, exit ${exitCode ?? "by signal"}`}`;
  });
}
