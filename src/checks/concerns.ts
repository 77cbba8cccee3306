import { digestOfValue } from "../base/digest.ts";
import { counted, oneLine, someOf } from "../base/text.ts";
import { describeCommand } from "./describe.ts";
import type { CheckResult, Concern } from "./result.ts";
import { having, isTestFile, type Tests, testsIn, those } from "./test-lists.ts";

// What a passing run of the tests can hide.

export interface ShownCommand {
  kind: string;
  directory: string;
  command: string;
  script?: string;
}

const RESTORE = "Accept it if that is meant, or ask for it to be put back.";

export function concern(
  severity: Concern["severity"],
  problem: string,
  fix: string,
  cause: unknown = problem,
): Concern {
  return { severity, where: "", problem, fix, cause: digestOfValue(cause) };
}

export function namesOf(tests: Tests): string {
  return someOf(
    [...tests.values()].map(({ id }) => `"${oneLine(id, 120)}"`),
    5,
  );
}

export function aboutTests(severity: Concern["severity"], tests: Tests, what: string, fix: string): Concern[] {
  if (tests.size === 0) return [];
  const files = new Set([...tests.values()].flatMap(({ file }) => file ?? []));
  const problem = `${counted(tests.size, "test")} ${what}: ${namesOf(tests)}.`;
  return [{ ...concern(severity, problem, fix, [what, [...tests.keys()].sort()]), where: someOf([...files], 3) }];
}

/** `earlier` holds the runs on the source that this one grew from, the oldest first. */
export function lostTests(earlier: CheckResult[], now: CheckResult, deleted: string[]): Concern[] {
  const [before, after] = [new Map(earlier.flatMap((result) => [...testsIn(result)])), testsIn(now)];
  const gone = those(before, ({ status }, key) => status !== "error" && status !== "skipped" && !after.has(key));
  const skipped = those(having(after, "skipped"), (_, key) => before.get(key)?.status !== "skipped");
  const listed = [...before.values()].filter(({ status }) => status !== "error");
  // Where every test was listed, the lists tell more than the files do.
  const isListed = earlier.length > 0 && earlier.every(({ commands = [] }) => commands.every(({ tests }) => tests));
  const files = isListed && listed.length === before.size && listed.length > 0 ? [] : deleted.filter(isTestFile);
  const fewer = isListed ? 0 : Math.max(0, ...earlier.map(passedIn)) - passedIn(now);
  return [
    ...aboutTests("major", gone, "went missing, by deletion or renaming", RESTORE),
    ...aboutTests("major", skipped, "got skipped", "Accept it if that is meant, or ask for it to be run."),
    ...(files.length > 0 ? [concern("major", `Test files were deleted: ${someOf(files)}.`, RESTORE, files)] : []),
    ...(fewer > 0 ? [concern("major", `${counted(fewer, "test")} fewer passed than before.`, RESTORE)] : []),
  ];
}

function passedIn({ commands = [] }: CheckResult): number {
  return commands.reduce((sum, { passed }) => sum + (passed ?? 0), 0);
}

/** A command that is added takes nothing away, but one that lists no tests may only be printing a summary. */
export function changedCommands(shown: ShownCommand[], now: ShownCommand[], result: CheckResult): Concern[] {
  const twin = (among: ShownCommand[], one: ShownCommand): ShownCommand | undefined => {
    const alike = among.filter(({ kind, directory }) => kind === one.kind && directory === one.directory);
    return alike.find(({ command }) => command === one.command) ?? alike[0];
  };
  const changed = shown.flatMap((old) => {
    const present = twin(now, old);
    if (present?.command === old.command && present.script === old.script) return [];
    const change = present ? `is now ${spelled(present)}` : "is gone";
    const problem = `The ${old.kind} command was ${spelled(old)} when it was shown, and ${change}.`;
    return [concern("major", problem, RESTORE, [old, present ?? null])];
  });
  const unlisted = now
    .filter((one) => one.kind === "test" && !twin(shown, one))
    .filter(({ command, directory }) =>
      result.commands?.some((ran) => ran.command === command && ran.directory === directory && !ran.tests?.length),
    )
    .map((one) => {
      const problem = `The new test command ${spelled(one)} names no test, so its count is only what it printed.`;
      return concern("major", problem, "Read it, and accept it if it really runs the tests.", one);
    });
  return [...changed, ...unlisted];
}

function spelled(one: ShownCommand): string {
  return `\`${describeCommand(one)}\`${one.script ? ` (${oneLine(one.script, 200)})` : ""}`;
}
