import { counted, oneLine } from "../base/text.ts";
import { aboutTests, concern, namesOf } from "./concerns.ts";
import { describeCommand, describeFinding } from "./describe.ts";
import type { CheckFinding, CheckResult, CommandOutcome, Judged } from "./result.ts";
import { failedSingly, having, type Tests, testsIn, those, wentWrong } from "./test-lists.ts";

/** How many faults of a linter or type checker are read. */
export const MOST_DIAGNOSTICS = 50;

/** The commands that failed for more than single tests. With none passed, a cure on offer shows that they lack something. */
function unstarted({ commands = [], findings }: CheckResult): CommandOutcome[] {
  const hasCure = findings.some(({ fix }) => fix.includes("pawl grant"));
  return commands.filter((outcome) => wentWrong(outcome) && (!failedSingly(outcome) || (hasCure && !outcome.passed)));
}

/** What to tell a person before any job, where the project's tests could excuse nothing. */
export function lacksOf(baseline: CheckResult): string[] {
  const failed = unstarted(baseline);
  if (failed.length === 0 && baseline.commands?.length) return [];
  return [
    ...baseline.findings.map(describeFinding),
    ...failed.map((outcome) => `${describeCommand(outcome)} printed: ${oneLine(outcome.output, 600)}`),
    "If you go on, no result can be approved until these tests run and pass.",
  ];
}

function excusable(baseline?: CheckResult): Tests {
  const never = baseline ? unstarted(baseline) : [];
  return having(testsIn({ commands: baseline?.commands?.filter((outcome) => !never.includes(outcome)) }), "failed");
}

/** The tests that fail now and did not before. Nothing where more went wrong than single tests. */
function newlyFailing(result: CheckResult, old: Tests): Tests | undefined {
  const { status, commands = [] } = result;
  if (status === "not_verified" || !commands.filter(wentWrong).every(failedSingly)) return undefined;
  if (!commands.some(({ passed }) => passed)) return undefined;
  return those(having(testsIn(result), "failed"), (_, key) => !old.has(key));
}

/** All that went wrong is what could not start before either, which says nothing about the code. */
function isStuck({ commands = [] }: CheckResult, baseline: CheckResult): boolean {
  const never = unstarted(baseline);
  const unloaded = having(testsIn({ commands: never }), "error");
  return commands.filter(wentWrong).every((outcome) => {
    if (!never.some((old) => describeCommand(old) === describeCommand(outcome))) return false;
    const bad = those(testsIn({ commands: [outcome] }), ({ status }) => status === "failed" || status === "error");
    return !outcome.passed || (bad.size > 0 && [...bad.keys()].every((key) => unloaded.has(key)));
  });
}

/** Runs the tests, and once more if single ones newly fail. What failed before does not block, and is put to a person. */
export async function weighTests(run: () => Promise<CheckResult>, baseline?: CheckResult): Promise<Judged> {
  const old = excusable(baseline);
  const first = await run();
  if (first.status !== "fail") return first;
  const suspects = newlyFailing(first, old);
  if (!suspects) return baseline && isStuck(first, baseline) ? { ...first, status: "not_verified" } : first;
  const result = suspects.size > 0 ? await run() : first;
  const [tests, failing] = [testsIn(result), newlyFailing(result, old)];
  if (!failing) return result;
  const excused = those(having(tests, "failed"), (_, key) => old.has(key));
  if (failing.size > 0) {
    const problem = `Of the failures, ${counted(excused.size, "test")} failed before the run too.`;
    const apart = excused.size > 0 ? [{ problem, fix: `Mend only ${namesOf(failing)}.` }] : [];
    return { ...result, findings: [...result.findings, ...apart] };
  }
  if ([...suspects.keys()].some((key) => tests.get(key)?.status !== "passed")) return first;
  const known = testsIn(baseline);
  const flaky = (isOld: boolean): Tests => those(suspects, (_, key) => known.has(key) === isOld);
  const unsteady = "Find out why: the test or the code depends on time, order or chance.";
  const concerns = [
    ...aboutTests(
      "minor",
      excused,
      "failed before the run, and still did after it",
      "Accept that, or ask for a repair.",
    ),
    ...aboutTests("minor", flaky(true), "proved flaky, failing and then passing", unsteady),
    ...aboutTests("major", flaky(false), "of this run proved flaky, failing and then passing", unsteady),
  ];
  return { ...result, status: "pass", findings: [], concerns };
}

/** For a check other than the tests. Lines move, so a finding is known by its file and its words, and counted. */
export function beyondBaseline(name: string, now: CheckResult, before: CheckResult, changed: string[]): Judged {
  const keyOf = ({ file, problem }: CheckFinding): string => `${file}\0${problem}`;
  const left = new Map<string, number>();
  for (const key of before.status === now.status ? before.findings.map(keyOf) : [])
    left.set(key, (left.get(key) ?? 0) + 1);
  const fresh = now.findings.filter((finding) => {
    const count = left.get(keyOf(finding)) ?? 0;
    left.set(keyOf(finding), count - 1);
    // A long list is cut short, so mending one old fault can bring another into view.
    const mayBeOld = before.findings.length >= MOST_DIAGNOSTICS && !changed.includes(finding.file ?? "");
    return count <= 0 && !mayBeOld;
  });
  if (before.status !== now.status || fresh.length === now.findings.length) return now;
  // Its output would send the author after the old faults too.
  if (fresh.length > 0) return { status: now.status, findings: fresh };
  const [first] = now.findings;
  const said = (how: string): string =>
    `The ${name} check ${how}, as before the run: ${oneLine(first?.problem ?? "", 200)}`;
  if (now.status === "fail") return { ...now, advisory: true, notes: [said("fails")] };
  return { ...now, advisory: true, concerns: [concern("major", said("cannot be made"), first?.fix ?? "")] };
}
