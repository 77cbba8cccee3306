import { someOf } from "../../base/text.ts";
import { type CheckFinding, type CheckResult, type CommandOutcome, resultOf } from "../result.ts";
import type { Level, Rule } from "./parse.ts";
import { matchingLines, pathMatcher, textPattern } from "./patterns.ts";

const MOST_FINDINGS = 50;
/** The shell's codes for a program that is missing or cannot be started. */
const NOT_STARTED = [126, 127];
const LEADS: Record<Level, string> = { require: "Standard", warn: "Warning from", observe: "Observed by" };

/** The source that is judged, wherever it is kept. */
export interface Subject {
  files: string[];
  /** Added, modified or deleted. Absent where no change is being judged. */
  changed?: string[];
  /** The texts of these files, with LF endings. Binary files are left out. */
  texts(paths: string[]): AsyncIterable<[path: string, text: string]>;
  run(argv: string[]): Promise<CommandOutcome>;
}

export interface Verdict extends CheckResult {
  rule: Rule;
}

export async function judgeRules(rules: Rule[], subject: Subject): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const rule of rules) {
    const result = await judge(rule, subject);
    const findings = result.findings.slice(0, MOST_FINDINGS).map(({ problem, fix, ...place }) => ({
      file: rule.file,
      line: rule.line,
      ...place,
      problem: `${LEADS[rule.level]} "${rule.name}": ${problem}`,
      fix: rule.fix ?? fix,
    }));
    verdicts.push({ ...result, findings, rule });
  }
  return verdicts;
}

/** Only a rule that is required can block. */
export function overall(verdicts: Verdict[]): CheckResult {
  const required = verdicts.filter(({ rule }) => rule.level === "require");
  const blocking = (["fail", "not_verified"] as const).find((one) => required.some(({ status }) => status === one));
  const applies = verdicts.some(({ status }) => status !== "not_applicable");
  return {
    status: blocking ?? (applies ? "pass" : "not_applicable"),
    findings: verdicts.flatMap(({ findings }) => findings),
  };
}

async function judge(rule: Rule, subject: Subject): Promise<CheckResult> {
  if (rule.command) return commandResult(await subject.run(rule.command), rule.command.join(" "));
  if (rule.when_changed) return changeTogether(rule, subject.changed);
  if (!rule.files) return patternResult(rule, subject);
  const missing = rule.files.filter((glob) => !subject.files.some(pathMatcher([glob])));
  return resultOf(missing.map((glob) => ({ problem: `there is no ${glob}.`, fix: "Add it." })));
}

function among(paths: string[], globs: string[], except: string[] = []): string[] {
  const [taken, spared] = [pathMatcher(globs), pathMatcher(except)];
  return paths.filter((path) => taken(path) && !spared(path));
}

function changeTogether({ when_changed = [], also_change = [], except }: Rule, changed?: string[]): CheckResult {
  if (!changed) return { status: "not_applicable", findings: [] };
  const causes = among(changed, when_changed, except);
  const left = causes.length > 0 ? also_change.filter((glob) => among(changed, [glob]).length === 0) : [];
  return resultOf(
    left.map((glob) => ({
      file: causes[0],
      line: 1,
      problem: `${someOf(causes)} changed, and ${glob} did not.`,
      fix: `Change ${glob} to match.`,
    })),
  );
}

/** A change answers only for the files that it touched. What was matched is never quoted: it may be a secret. */
async function patternResult(rule: Rule, { files, changed, texts }: Subject): Promise<CheckResult> {
  const touched = new Set(changed ?? files);
  // The standards spell out whatever they forbid.
  const candidates = files.filter((path) => touched.has(path) && path !== rule.file);
  const paths = among(candidates, rule.in ?? ["**"], rule.except);
  if (paths.length === 0) return { status: "not_applicable", findings: [] };
  const pattern = textPattern(rule.contain ?? rule.forbid ?? "");
  const findings: CheckFinding[] = [];
  for await (const [file, text] of texts(paths)) {
    if (rule.contain && !pattern.test(text))
      findings.push({ file, line: 1, problem: `nothing here matches /${rule.contain}/.`, fix: "Add it." });
    for (const line of rule.forbid ? matchingLines(pattern, text, MOST_FINDINGS) : [])
      findings.push({ file, line, problem: `/${rule.forbid}/ is forbidden here.`, fix: "Remove it." });
    if (findings.length >= MOST_FINDINGS) break;
  }
  return resultOf(findings);
}

function commandResult({ exitCode, output }: CommandOutcome, command: string): CheckResult {
  if (exitCode === 0) return resultOf([]);
  const said = output ? `\n${output}\n` : "";
  if (exitCode !== null && !NOT_STARTED.includes(exitCode))
    return resultOf([{ problem: `${command} ended with ${exitCode}.${said}`, fix: "Mend what it reports." }]);
  const problem = `${command} ${exitCode === null ? "ran out of time" : "could not start"}.${said}`;
  return { status: "not_verified", findings: [{ problem, fix: "Make it work in the sandbox, which has no network." }] };
}
