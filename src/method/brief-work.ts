import { JOB_DIR } from "../base/layout.ts";
import { fenced, someOf } from "../base/text.ts";
import { currentResult } from "../flow/digests.ts";
import type { JobKind } from "../flow/events.ts";
import { failedChecks } from "../flow/lifecycle.ts";
import { REPAIR_FINDINGS } from "../flow/notes.ts";
import type { Artifact, Part } from "../flow/plan.ts";
import { isReviewers, type Job, openFindings, type RunState, stateOf } from "../flow/state.ts";
import { failures, findingLine, listed, paragraphs } from "./brief-text.ts";
import { definitionOf, type Method } from "./method.ts";

// The end of a brief: what this job is to deliver, and what has happened to the work so far.

/** Where a job finds how its inputs, or the work that it reviews, changed since they were last seen. */
export const SINCE_FILE = `${JOB_DIR}/since-last-time.diff`;

interface Work {
  method: Method;
  state: RunState;
  part: Part;
  job: Job;
}

export const WORK: Record<JobKind, (work: Work) => string> = { author, contribute, review };

function author(work: Work): string {
  const { method, state, part, job } = work;
  const own = stateOf(state, part.id);
  const template = ({ id, path, lines, optional }: Artifact): string => {
    const text = definitionOf(method, part).produces.find((artifact) => artifact.id === id)?.template ?? "";
    const waiver = optional ? ` If it does not apply, leave it out and report \`"waived": {"${id}": "why"}\`.` : "";
    return `\`${path}\`, at most ${lines} lines of text.${waiver}\n\n${fenced(text, "md")}`;
  };
  const markers = "Merging left conflicts in these files. Resolve them so that both sides keep their behaviour:";
  return paragraphs([
    "# Write",
    scopeOf(part),
    ...part.outputs.map(template),
    proposing(work),
    listed(markers, job.footing?.conflicts ?? []),
    own.draft && !own.draft.skipped && !part.merges && revising(work),
    comments(state, part),
    requests(
      state,
      part,
      "The person asked for these changes, which outrank the task. Skip any that is not about your files:",
    ),
    listed(
      "Repair these findings, or say in your summary why one is wrong:",
      openFindings(own)
        .filter((finding) => isReviewers(finding) || own.notes.length > 0)
        .map(findingLine),
    ),
    failures(failedChecks(state, part)),
    own.setback && `An earlier attempt was given up:\n\n${fenced(own.setback.message)}`,
  ]);
}

function scopeOf({ writesSource, writes, outputs }: Part): string {
  const documents = outputs.length > 0 ? "what follows, " : "";
  if (writes)
    return `Files that match ${writes.map((glob) => `\`${glob}\``).join(", ")}, ${documents}and then your report. Change no other file.`;
  if (writesSource) return `The code and its tests, ${documents}and then your report.`;
  return `${outputs.length > 0 ? "These, and then your report" : "Only your report"}. Change no other file.`;
}

/** Only those who size up the work are told that they may, though any author's proposal is put to the person. */
function proposing({ method, state, part }: Work): string | undefined {
  const profiles = Object.values(method.profiles);
  if (definitionOf(method, part).when === "sizing")
    return listed(
      "The profiles:",
      profiles.map(({ name, purpose }) => `${name}: ${purpose}`),
    );
  if (!part.outputs.some(({ ids }) => ids === "defines")) return undefined;
  const others = profiles.map(({ name }) => name).filter((name) => name !== state.plan.profile);
  return `If the work has clearly outgrown a ${state.plan.profile}, add \`"propose": {"profile": "…", "reason": "…"}\` to your report (${others.join(", ")}).`;
}

function revising({ state, part, job }: Work): string {
  const { draft } = stateOf(state, part.id);
  const changed = state.started.adopted[part.id]?.changed ?? [];
  if (draft?.adopted) {
    const since = changed.length > 0 ? ` Since then these files changed: ${someOf(changed, 60)}.` : "";
    return `# Refresh\n\nAn earlier map is in place.${since} Read only those, mend what they have made wrong, and write any document that is missing.`;
  }
  const inputsChanged = Object.entries(job.given).some(
    ([path, digest]) => !draft?.documents[path] && draft?.inputs[path] !== digest,
  );
  return paragraphs([
    "# Revise",
    job.role
      ? "A colleague's draft is in place. Check it, and complete it from your side."
      : "Your earlier version is in place. Edit it, and keep whatever is still right. If all of it is, change nothing.",
    "Sum up the whole, not the revision.",
    inputsChanged && `Your inputs have changed since: \`${SINCE_FILE}\` shows how.`,
    listed("The person edited these by hand, and their wording stands:", draft?.editedByHand ?? []),
  ]);
}

function comments(state: RunState, { id, team }: Part): string | undefined {
  const { contributions, heard } = stateOf(state, id);
  const forLead = ({ about }: { about: string }): boolean => team?.mode !== "mob" || about === "fact";
  const items = contributions
    .slice(heard)
    .flatMap(({ role, points, objections }) => [
      ...points.map((point) => `${role}: ${point}`),
      ...objections.filter(forLead).map(({ problem }) => `${role} objects: ${problem}`),
    ]);
  return listed("Colleagues commented, each without seeing the others. Work in what is right:", items);
}

function contribute({ state, part, job }: Work): string {
  const earlier = stateOf(state, part.id).contributions.filter(({ role }) => role === job.role);
  const objections = earlier.flatMap((one) => one.objections).filter(({ about }) => about === "fact");
  return paragraphs([
    listed("Comment on:", underReview(part, job)),
    listed(
      "The lead has revised it since your objections. Repeat only those that still hold:",
      objections.map(({ problem }) => problem),
    ),
  ]);
}

function review({ state, part, job }: Work): string {
  const own = stateOf(state, part.id);
  const earlier = 'Earlier findings. List the ids of those now repaired as `"fixed": ["R-…"]`; the rest stay open:';
  return paragraphs([
    listed(part.writesSource ? "Review the code, and the author's account of it:" : "Review:", underReview(part, job)),
    listed(
      "What the checks showed. Judge whether the tests assert what the requirements say:",
      part.checks
        .flatMap((check) => currentResult(state, part, check) ?? [])
        .flatMap(({ notes = [], concerns = [] }) => [...notes, ...concerns.map(({ problem }) => problem)]),
    ),
    own.review && `You have seen this before: \`${SINCE_FILE}\` shows what changed since, in it or its inputs.`,
    requests(state, part, "The person asked for these changes, which outrank the task:"),
    listed(earlier, openFindings(own).filter(isReviewers).map(findingLine)),
    listed(
      "The person accepted these, so do not raise them again:",
      own.findings.filter(({ status }) => status === "accepted").map(findingLine),
    ),
  ]);
}

function underReview({ outputs }: Part, { given }: Job): string[] {
  return outputs.map(({ path }) => path).filter((path) => path in given);
}

function requests(state: RunState, part: Part, lead: string): string | undefined {
  const asked = stateOf(state, part.id).notes.filter(({ answers, text }) => !answers && text !== REPAIR_FINDINGS);
  return asked.length > 0 ? paragraphs([lead, ...asked.map(({ text }) => fenced(text))]) : undefined;
}
