import { digestOfValue } from "../base/digest.ts";
import { badInput } from "../base/pawl-error.ts";
import { type CheckpointDecision, type Decision, unitsLostWith } from "./decision.ts";
import { documentsOf } from "./digests.ts";
import { extended, type Limits } from "./limits.ts";
import { answersTo, changesAsked, notesOn, REPAIR_FINDINGS, type Remarks } from "./notes.ts";
import type { Part } from "./plan.ts";
import { readChoice, sameId } from "./reply.ts";
import type { Lesson, Ruling } from "./ruling.ts";
import { type Finding, openFindings, type RunState, stateOf } from "./state.ts";

/** A reply as a person gave it. Nothing in it has been understood yet. */
export interface Reply extends Remarks {
  choice: string;
  /** Ids of open findings and dissent to accept, or "all". */
  accept?: string[];
  /** Ids of lessons to keep, each with `=team` unless it is for the project. */
  keep?: string[];
  /** New totals. One that is spent and left out grows by its first allowance. */
  limits?: Partial<Limits>;
}

export interface OfferedLesson extends Omit<Lesson, "scope"> {
  id: string;
}

/** Pure. What a reply does to an open decision. Throws when it is unclear or leaves something unsettled. */
export function rule(state: RunState, decision: Decision, reply: Reply, now: string): Ruling {
  const { name } = readChoice(reply.choice, decision.choices);
  refuseIdleRemarks(name, reply);
  if (name === "decline") return { choice: name };
  switch (decision.kind) {
    case "method":
      return { choice: "accept" };
    case "baseline":
      return { choice: name === "retry" ? "retake" : "proceed" };
    case "budget":
      return { choice: "extend", limits: extended(state, reply.limits ?? {}, now) };
    case "amendment":
      return { choice: name === "apply" ? name : "discard", amendment: digestOfValue(decision.amendment) };
    case "questions":
      return { choice: "answer", notes: answersTo(decision.part, decision.questions, reply) };
    case "permission":
      return { choice: name === "allow" ? name : "refuse", part: decision.part.id, actions: decision.actions };
    case "operation": {
      const { part, subject, attempt } = decision;
      if (name === "approve") return { choice: "operate", part: part.id, subject, attempt };
      if (name === "skip") return { choice: name, units: [], operation: part.id };
      return { choice: "changes", notes: changesAsked(state, [], reply), shown: [] };
    }
    case "failure":
    case "parked":
      if (name === "retry") return retry(state, decision.part, reply.note?.trim());
      if (name === "skip") return { choice: name, units: unitsLostWith(state, decision.part) };
      return { choice: "changes", notes: changesAsked(state, [decision.part], reply), shown: [] };
    default: {
      const { parts } = decision.checkpoint;
      if (name === "approve") return approval(state, decision, reply);
      return { choice: "changes", notes: changesAsked(state, parts, reply), shown: parts.map(({ id }) => id) };
    }
  }
}

/** Words that would be dropped in silence let a person believe that they had set a condition. */
function refuseIdleRemarks(choice: string, { note, answers = {}, on = [] }: Reply): void {
  if (choice !== "changes" && on.length > 0) {
    const fix = 'A decision covers all that it shows. Use --on with "changes", to say which document to change.';
    throw badInput("conditional-approval", `"${choice}" cannot be limited with --on.`, fix);
  }
  if (["changes", "answer", "retry"].includes(choice) || (!note?.trim() && Object.keys(answers).length === 0)) return;
  const fix = `${choice === "approve" ? 'Choose "changes" to have it acted on, or give' : "Give"} a remark for the record as --reference.`;
  throw badInput("conditional-approval", `"${choice}" cannot carry a note or an answer: no agent would see it.`, fix);
}

/** A note goes to the job that failed, so one for a reviewer does not set the author to work again. */
function retry(state: RunState, part: Part, note: string | undefined): Ruling {
  const { job } = stateOf(state, part.id);
  if (note && job && job.kind !== "author" && job.phase !== "delivered")
    return { choice: "retry", part: part.id, notes: [], advice: note };
  if (note && !part.authored)
    throw badInput("no-author", `No agent works on ${part.title}, so none would see a note.`, 'Choose "changes".');
  return { choice: "retry", part: part.id, notes: notesOn([part], note) };
}

export function findingsAt(state: RunState, { checkpoint }: CheckpointDecision): Finding[] {
  return checkpoint.parts.flatMap((part) => openFindings(stateOf(state, part.id)));
}

/** The corrections that a person has made to these parts since last approving them. */
export function lessonsAt(state: RunState, { checkpoint }: CheckpointDecision): OfferedLesson[] {
  const corrections = (state.plan.learnings ? checkpoint.parts : []).flatMap(({ id, stage }) => {
    const { notes, approved } = stateOf(state, id);
    const fresh = notes.slice(approved?.notes).filter(({ answers, text }) => !answers && text !== REPAIR_FINDINGS);
    return fresh.map(({ text }) => [text, stage] as const);
  });
  return [...new Map(corrections)].map(([text, stage], index) => ({ id: `L${index + 1}`, text, stage }));
}

function approval(state: RunState, decision: CheckpointDecision, reply: Reply): Ruling {
  const open = findingsAt(state, decision).map(({ id }) => id);
  const given = reply.accept ?? [];
  const unknown = given.find((id) => id !== "all" && !open.some((own) => sameId(id, own)));
  if (unknown)
    throw badInput("unknown-finding", `${unknown} is not an open finding.`, `Open: ${open.join(", ") || "none"}.`);
  const left = open.filter((id) => !given.some((one) => one === "all" || sameId(one, id)));
  if (left.length > 0) {
    const fix = `Accept with --accept ${open.join(",")}, or choose "changes" to have the author repair them.`;
    throw badInput("open-findings", `Still open: ${left.join(", ")}.`, fix);
  }
  const { parts } = decision.checkpoint;
  const documents = documentsOf(
    state,
    parts.flatMap(({ outputs }) => outputs),
  );
  const assumptions = parts.flatMap(({ id }) => stateOf(state, id).draft?.assumptions.map((one) => one.id) ?? []);
  const lessons = (reply.keep ?? []).map((wish) => kept(lessonsAt(state, decision), wish));
  return { choice: "approve", subjects: decision.subjects, documents, accepted: [...open, ...assumptions], lessons };
}

function kept(offered: OfferedLesson[], wish: string): Lesson {
  const [id = "", scope = "project"] = wish.toLowerCase().split(/\s*=\s*/);
  const lesson = offered.find((one) => sameId(id, one.id));
  if (lesson && (scope === "project" || scope === "team")) return { text: lesson.text, stage: lesson.stage, scope };
  const fix = `Give an id, as in L1 or L1=team. Offered: ${offered.map((one) => one.id).join(", ") || "none"}.`;
  throw badInput("unknown-lesson", `"${wish}" names no lesson that is offered here.`, fix);
}
