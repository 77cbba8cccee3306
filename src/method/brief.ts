import { JOB_DIR } from "../base/layout.ts";
import { fenced, someOf } from "../base/text.ts";
import { failedChecks } from "../flow/lifecycle.ts";
import type { Part } from "../flow/plan.ts";
import type { Lesson } from "../flow/ruling.ts";
import { type Job, type RunState, stateOf } from "../flow/state.ts";
import { failures, listed, paragraphs } from "./brief-text.ts";
import { WORK } from "./brief-work.ts";
import { definitionOf, type Method } from "./method.ts";

export const REPAIR_HEADING = "# Not accepted yet";

export interface Briefing {
  method: Method;
  state: RunState;
  part: Part;
  job: Job;
  /** What earlier runs of the project taught. */
  lessons: Lesson[];
  /** The folders that hold a project each, where there is more than the top one. */
  roots: string[];
}

export function roleOf(method: Method, part: Part, job: Pick<Job, "kind" | "role">): string {
  const { author, review } = definitionOf(method, part);
  return job.role ?? (job.kind === "review" ? review : author)?.role ?? "";
}

/** Pure. What is the same for every job comes first, so that a provider can cache it. */
export function briefFor(briefing: Briefing): string {
  const { method, state, part, job, lessons, roots } = briefing;
  const { author, review, title, team } = definitionOf(method, part);
  const lead = job.kind === "author" && !part.team;
  const viewpoints = lead ? (team?.roles ?? []).flatMap((role) => method.viewpoints[role] ?? []) : [];
  const proves = [...part.outputs, ...part.inputs].some(({ commands }) => commands) && !part.writes && !part.merges;
  const own = part.outputs.map(({ path }) => path);
  const { advice } = stateOf(state, part.id);
  return paragraphs([
    method.jobs[job.kind],
    `# ${job.kind === "review" ? "Review: " : ""}${title}`,
    method.roles[roleOf(method, part, job)],
    { author: author?.procedure, review: review?.procedure, contribute: undefined }[job.kind],
    listed("Before you finish, look at it once from these sides too:", viewpoints),
    !part.shared && method.profiles[state.plan.profile]?.guidance,
    proves && method.strategies[state.plan.testStrategy],
    "# The task",
    fenced(state.started.task),
    unitOf(part),
    part.shared && roots.length > 0 && `The projects here are in: ${someOf(roots, 30)}.`,
    listed(
      "Read first:",
      Object.keys(job.given).filter((path) => !own.includes(path)),
    ),
    listed(
      "Lessons that the person asked to keep:",
      [...lessons, ...state.lessons].map(({ text }) => text),
    ),
    settled(state, part),
    WORK[job.kind](briefing),
    job.kind !== "author" && advice && `An earlier attempt failed, and the person says:\n\n${fenced(advice)}`,
  ]);
}

/** What goes to a conversation that has had the brief already, if this is not the job's first turn. */
export function followUpFor(state: RunState, part: Part, { again }: Job): string | undefined {
  const report = `write \`${JOB_DIR}/report.json\``;
  if (again?.after === "pause") {
    const said = (again.actions ?? []).map((action) => `${state.permits[action] ? "allowed" : "refused"}: ${action}`);
    return paragraphs([
      `# Go on\n\nYou were interrupted. Your work so far is in place: finish it, and ${report}.`,
      listed("The person has", said),
    ]);
  }
  const fault = again && (again.problem?.message ?? failures(failedChecks(state, part)));
  return again && paragraphs([REPAIR_HEADING, fault, `Mend this, then ${report} again, summing up the whole job.`]);
}

function unitOf({ unit }: Part): string | undefined {
  if (!unit) return undefined;
  const kind = unit.kind ? ` (${unit.kind})` : "";
  const needs = unit.dependsOn.length > 0 ? ` It builds on ${unit.dependsOn.join(", ")}.` : "";
  return `This job is about the unit \`${unit.name}\`${kind} alone, which must meet ${unit.ids.join(", ") || "no requirement of its own"}.${needs} Others build the other units.`;
}

/** Answers, assumptions and doubts about its inputs reach every later job, so that nothing is raised twice. */
function settled(state: RunState, part: Part): string {
  const parts = state.route.parts
    .filter(({ unit }) => !unit || !part.unit || unit === part.unit)
    .map(({ id }) => stateOf(state, id));
  const answered = parts.flatMap(({ notes }) => notes).filter(({ answers }) => answers);
  const assumed = parts
    .flatMap(({ draft }) => draft?.assumptions ?? [])
    .filter(({ id }) => !answered.some(({ answers }) => answers?.id === id));
  const doubts = [...new Set(part.inputs.map(({ by }) => by))].flatMap((id) =>
    stateOf(state, id).findings.filter(({ status }) => status !== "fixed"),
  );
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
