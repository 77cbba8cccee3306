import { JOB_DIR } from "../base/layout.ts";
import { fenced, oneLine } from "../base/text.ts";
import { describeFinding } from "../checks/describe.ts";
import { documentsOf } from "../flow/digests.ts";
import type { JobKind, RecordedCheck } from "../flow/events.ts";
import { failedChecks } from "../flow/next.ts";
import { type Artifact, type Part, partsOf } from "../flow/plan.ts";
import { REPAIR_FINDINGS } from "../flow/rule.ts";
import { type Finding, openFindings, type RunState, stateOf } from "../flow/state.ts";
import { definitionOf, type Method } from "./method.ts";

/** Where a job finds how its inputs, or the work that it reviews, changed since they were last seen. */
export const SINCE_FILE = `${JOB_DIR}/since-last-time.diff`;

export const REPAIR_HEADING = "# Not accepted yet";

export interface Briefing {
  method: Method;
  state: RunState;
  part: Part;
  /** The paths of the team's standing rules. */
  rules: string[];
}

/** Pure. What is the same for every job comes first, so that a provider can cache it. */
export function briefFor(kind: JobKind, briefing: Briefing): string {
  const { method, state, part, rules } = briefing;
  const instructions = kind === "author" ? definitionOf(method, part).author : definitionOf(method, part).review;
  const written = documentsOf(state);
  const inputs = [...rules, ...part.inputs.map(({ path }) => path).filter((path) => path in written)];
  return paragraphs([
    method.jobs[kind],
    `# ${kind === "review" ? "Review: " : ""}${part.title}`,
    method.roles[instructions?.role ?? ""],
    instructions?.procedure,
    !part.shared && method.profiles[state.started.plan.profile]?.guidance,
    "# The task",
    fenced(state.started.task),
    listed("Read first:", inputs),
    settled(state, part),
    kind === "author" ? authorsWork(briefing) : reviewersWork(briefing),
  ]);
}

/** What goes back to the conversation whose work was refused or failed a check. */
export function repairNote(state: RunState, part: Part): string {
  const { job } = stateOf(state, part.id);
  return paragraphs([
    REPAIR_HEADING,
    job?.problem?.message ?? failures(failedChecks(state, part)),
    `Mend this, then write \`${JOB_DIR}/report.json\` again, summing up the whole job.`,
  ]);
}

function authorsWork({ method, state, part }: Briefing): string {
  const own = stateOf(state, part.id);
  const template = ({ id, path, lines }: Artifact): string => {
    const text = definitionOf(method, part).produces.find((artifact) => artifact.id === id)?.template ?? "";
    return `\`${path}\`, at most ${lines} lines of text:\n\n${fenced(text, "md")}`;
  };
  const written = documentsOf(state);
  const inputsChanged = Object.entries(own.draft?.inputs ?? {}).some(([path, digest]) => written[path] !== digest);
  const revising =
    "Your earlier version is in place. Edit it, and keep whatever is still right. Sum up the whole, not the revision.";
  return paragraphs([
    "# Write",
    part.writesSource
      ? "The code and its tests, this document, and then your report."
      : "These, and then your report. Change no other file.",
    ...part.outputs.map(template),
    own.draft && `# Revise\n\n${revising}`,
    inputsChanged && `Your inputs have changed since: \`${SINCE_FILE}\` shows how.`,
    listed("The person edited these by hand, and their wording stands:", own.draft?.editedByHand ?? []),
    requests(
      state,
      part,
      "The person asked for these changes, which outrank the task. Skip any that is not about your files:",
    ),
    listed("Repair these findings, or say in your summary why one is wrong:", openFindings(own).map(finding)),
    failures(failedChecks(state, part)),
    own.setback && `An earlier attempt was given up:\n\n${fenced(own.setback.message)}`,
  ]);
}

function reviewersWork({ state, part }: Briefing): string {
  const own = stateOf(state, part.id);
  const earlier = 'Earlier findings. List the ids of those now repaired as `"fixed": ["R-…"]`; the rest stay open:';
  return paragraphs([
    listed(
      part.writesSource ? "Review the code, and the author's account of it:" : "Review:",
      part.outputs.map(({ path }) => path),
    ),
    own.review && `This is a revision: \`${SINCE_FILE}\` shows what changed since the last review.`,
    requests(state, part, "The person asked for these changes, which outrank the task:"),
    listed(earlier, openFindings(own).map(finding)),
    listed("The person accepted these, so do not raise them again:", own.findings.filter(isAccepted).map(finding)),
  ]);
}

/** Answers, assumptions and doubts about its inputs reach every later job, so that nothing is raised twice. */
function settled(state: RunState, part: Part): string {
  const parts = Object.values(state.parts);
  const answered = parts.flatMap(({ notes }) => notes).filter(({ answers }) => answers);
  const assumed = parts
    .flatMap(({ draft }) => draft?.assumptions ?? [])
    .filter(({ id }) => !answered.some(({ answers }) => answers?.id === id));
  const doubts = partsOf(state.started.plan)
    .filter(({ outputs }) => outputs.some(({ path }) => part.inputs.some((input) => input.path === path)))
    .flatMap(({ id }) => stateOf(state, id).findings.filter(({ status }) => status !== "fixed"));
  return paragraphs([
    listed(
      "The person's answers:",
      answered.map(({ answers, text }) => `${answers?.question} → ${text}`),
    ),
    listed(
      "Assumed so far:",
      assumed.map((assumption) => `${assumption.question} → ${assumption.default}`),
    ),
    listed(
      "Known doubts about the inputs, which are the person's to settle:",
      doubts.map(({ problem }) => problem),
    ),
  ]);
}

function requests(state: RunState, part: Part, lead: string): string | undefined {
  const asked = stateOf(state, part.id).notes.filter(({ answers, text }) => !answers && text !== REPAIR_FINDINGS);
  return asked.length > 0 ? paragraphs([lead, ...asked.map(({ text }) => fenced(text))]) : undefined;
}

function failures(checks: RecordedCheck[]): string {
  return paragraphs(
    checks.flatMap(({ name, findings, commands = [] }) => [
      listed(`The ${name} check did not pass:`, findings.map(describeFinding)),
      ...commands
        .filter(({ exitCode, passed, failed }) => exitCode !== 0 || !passed || failed)
        .map(({ command, output }) => fenced(`$ ${command}\n${output}`)),
    ]),
  );
}

function finding({ id, severity, where, problem, fix }: Finding): string {
  return `${id} (${severity}) ${where}: ${problem} ${fix}`;
}

function isAccepted({ status }: Finding): boolean {
  return status === "accepted";
}

function listed(lead: string, items: string[]): string | undefined {
  return items.length > 0 ? [lead, ...items.map((item) => `- ${oneLine(item)}`)].join("\n") : undefined;
}

function paragraphs(texts: (string | undefined | false)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
