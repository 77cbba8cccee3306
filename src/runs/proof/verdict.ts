import { someOf } from "../../base/text.ts";
import { MOST_DIAGNOSTICS } from "../../checks/against-baseline.ts";
import { readDiagnostics } from "../../checks/reports/diagnostics.ts";
import type { CheckFinding, CheckResult, CommandOutcome } from "../../checks/result.ts";

/** Passes only where a runner counted a passed test and nothing went wrong anywhere. */
export function judge(commands: CommandOutcome[], limitMs: number): CheckResult {
  const findings = commands.flatMap((outcome) => failureOf(outcome, limitMs) ?? []);
  if (findings.length > 0) return { status: "fail", findings, commands };
  if (commands.some(({ passed }) => passed !== null && passed > 0)) return { status: "pass", findings, commands };
  const finding: CheckFinding =
    commands.length === 0
      ? {
          problem: "The project has no tests to run: Pawl found no test command.",
          fix: 'Write tests where the language\'s usual runner finds them. In a Node project, give package.json a script that runs them, such as "test": "node --test".',
        }
      : {
          problem: `No test was counted as passed by ${commands.map(nameOf).join(" or ")}.`,
          fix: "Write at least one test that is not skipped, and run it with a test runner that prints its summary, such as `node --test`.",
        };
  return { status: "not_verified", findings: [finding], commands };
}

/** For linters and type checkers. `outputOf` gives all that one printed. */
export function judgeInspection(
  commands: CommandOutcome[],
  outputOf: (outcome: CommandOutcome) => string,
  files: string[],
  limitMs: number,
): CheckResult {
  const failed = commands.filter(({ exitCode }) => exitCode !== 0);
  if (failed.length === 0) return { status: commands.length === 0 ? "not_applicable" : "pass", findings: [], commands };
  const findings = failed.flatMap((outcome): CheckFinding[] => {
    const fix = `Mend it, so that ${nameOf(outcome)} passes.`;
    const placed = readDiagnostics(outputOf(outcome), { root: "/", directory: outcome.directory }, new Set(files));
    if (placed.length > 0) return placed.slice(0, MOST_DIAGNOSTICS).map((finding) => ({ ...finding, fix }));
    return [{ problem: `${nameOf(outcome)} ${endingOf(outcome, limitMs)}.`, fix: "Mend what its output reports." }];
  });
  const isMissing = ({ exitCode, output }: CommandOutcome): boolean =>
    exitCode === 127 || /^\S+python3?: No module named/.test(output);
  return { status: failed.every(isMissing) ? "not_verified" : "fail", findings, commands };
}

/** For an install, or one of the project's own install scripts, that did not succeed. */
export function setupFinding(outcome: CommandOutcome, limitMs: number): CheckFinding {
  return {
    problem: `The project could not be installed: ${nameOf(outcome)} ${endingOf(outcome, limitMs)}.`,
    fix: "Mend what its output reports. A lockfile must match its manifest, and only the registries in the user's own settings can be reached.",
  };
}

function failureOf(outcome: CommandOutcome, limitMs: number): CheckFinding | null {
  const { exitCode, failed } = outcome;
  if (failed !== null && failed > 0 && exitCode !== null) {
    return {
      problem: `${nameOf(outcome)} reported ${failed} failed ${failed === 1 ? "test" : "tests"}.`,
      fix: "Mend the code so that the tests pass. Change a test only if it is wrong.",
    };
  }
  const unloaded = (outcome.tests ?? []).filter(({ status }) => status === "error").map(({ id }) => id);
  if (unloaded.length > 0 && exitCode !== null) {
    return {
      problem: `${nameOf(outcome)} could not load or build ${someOf(unloaded, 3)}.`,
      fix: "Mend what its output reports.",
    };
  }
  // pytest exits with 5 where it found no test.
  if (exitCode === 0 || (exitCode === 5 && outcome.tests?.length === 0)) return null;
  return {
    problem: `${nameOf(outcome)} ${endingOf(outcome, limitMs)}.`,
    fix:
      exitCode === null
        ? "Make it end by itself: no watch mode, and close every server and timer that the tests start."
        : "Mend what its output reports. It runs with an empty HOME, and no network but what the user has granted.",
  };
}

function nameOf({ command, directory }: CommandOutcome): string {
  return directory === "." ? `\`${command}\`` : `\`${command}\` in ${directory}`;
}

function endingOf({ exitCode }: CommandOutcome, limitMs: number): string {
  return exitCode === null ? `did not finish in ${Math.ceil(limitMs / 1000)} s` : `exited with code ${exitCode}`;
}
