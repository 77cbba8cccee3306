import { badInput } from "../base/pawl-error.ts";
import { CHOICES, type CheckpointDecision, type Decision } from "./decision.ts";
import type { Limits, Note, Ruling } from "./events.ts";
import { type Part, partsOf } from "./plan.ts";
import { readAnswer, readChoice, sameId } from "./reply.ts";
import { type Finding, openFindings, type Question, type RunState, stateOf } from "./state.ts";

/** The note that stands for a request with no words of its own. */
export const REPAIR_FINDINGS = "Repair the open findings.";

/** A reply as a person gave it. Nothing in it has been understood yet. */
export interface Reply {
  choice: string;
  note?: string;
  /** The parts or documents that the note is about. */
  on?: string[];
  answers?: Record<string, string>;
  /** Ids of open findings to accept, or "all". */
  accept?: string[];
  /** New totals. One that is spent and left out grows by its first allowance. */
  limits?: Partial<Limits>;
}

/** Pure. What a reply does to the open decision. Throws when it is unclear or leaves something unsettled. */
export function rule(state: RunState, decision: Decision, reply: Reply, now: string): Ruling {
  const { name } = readChoice(reply.choice, CHOICES[decision.kind]);
  if (name === "decline") return { choice: name };
  if (decision.kind === "budget") return { choice: "extend", limits: extended(state, reply.limits ?? {}, now) };
  if (decision.kind === "questions") return { choice: "answer", notes: answersTo(decision, reply) };
  if (decision.kind === "failure" && name === "retry") {
    return { choice: name, part: decision.part.id, notes: notesOn([decision.part], reply.note) };
  }
  if ("checkpoint" in decision && name === "approve") return approval(state, decision, reply);
  const parts = "checkpoint" in decision ? decision.checkpoint.parts : [decision.part];
  const shown = "checkpoint" in decision ? parts.map(({ id }) => id) : [];
  return { choice: "changes", notes: changes(state, parts, reply), shown };
}

export function findingsAt(state: RunState, { checkpoint }: CheckpointDecision): Finding[] {
  return checkpoint.parts.flatMap((part) => openFindings(stateOf(state, part.id)));
}

/** The parts that a change can be asked of: those that an author has started on. */
export function revisableParts(state: RunState): Part[] {
  return partsOf(state.started.plan).filter((part) => {
    const { draft, job } = stateOf(state, part.id);
    return part.authored && (draft || job);
  });
}

function approval(state: RunState, decision: CheckpointDecision, reply: Reply): Ruling {
  if (reply.note?.trim() || Object.keys(reply.answers ?? {}).length > 0) {
    const fix = 'Choose "changes" to have it acted on, or give a remark for the record as --reference.';
    throw badInput("conditional-approval", "An approval cannot carry a note or an answer: no agent would see it.", fix);
  }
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
  const drafts = decision.checkpoint.parts.map((part) => stateOf(state, part.id).draft);
  const documents = Object.assign({}, ...drafts.map((draft) => draft?.documents));
  const assumptions = drafts.flatMap((draft) => draft?.assumptions.map(({ id }) => id) ?? []);
  return { choice: "approve", subjects: decision.subjects, documents, accepted: [...open, ...assumptions] };
}

function notesOn(parts: Part[], text: string | undefined): Note[] {
  return text?.trim() ? parts.map((part) => ({ part: part.id, text: text.trim() })) : [];
}

function answerNotes(asked: { part: string; question: Question }[], answers: Record<string, string>): Note[] {
  return Object.entries(answers).map(([id, text]) => {
    // A lone question needs no id.
    const match = id === "" && asked.length === 1 ? asked[0] : asked.find(({ question }) => sameId(id, question.id));
    if (!match) {
      const fix = `Answer as ID=TEXT. Open: ${asked.map(({ question }) => question.id).join(", ") || "none"}.`;
      throw badInput("unknown-question", id ? `${id} is not an open question.` : "The answer names no question.", fix);
    }
    const { part, question } = match;
    return { part, text: readAnswer(text, question), answers: { id: question.id, question: question.question } };
  });
}

function answersTo({ part, questions }: Extract<Decision, { kind: "questions" }>, reply: Reply): Note[] {
  const asked = questions.map((question) => ({ part: part.id, question }));
  const given = answerNotes(asked, reply.answers ?? {});
  const notes = questions.map(({ id, question, default: fallback }): Note => {
    const text = given.findLast((note) => note.answers?.id === id)?.text ?? fallback;
    if (text !== undefined) return { part: part.id, text, answers: { id, question } };
    throw badInput("unanswered", `${id} has no answer: ${question}`, `Add --answer ${id}="…".`);
  });
  return [...notes, ...notesOn([part], reply.note)];
}

function changes(state: RunState, underDecision: Part[], reply: Reply): Note[] {
  const revisable = revisableParts(state);
  const assumed = revisable.flatMap(
    ({ id }) => stateOf(state, id).draft?.assumptions.map((question) => ({ part: id, question })) ?? [],
  );
  const named = (reply.on ?? []).map((name) => partNamed(revisable, name));
  const own = underDecision.filter((part) => part.authored);
  const specific = own.filter((part) => !part.shared);
  const targets = [named, specific, own].find((parts) => parts.length > 0) ?? revisable.slice(-1);
  const notes = [...answerNotes(assumed, reply.answers ?? {}), ...notesOn([...new Set(targets)], reply.note)];
  if (notes.length > 0) return notes;
  const faulted = targets.filter((part) => openFindings(stateOf(state, part.id)).length > 0);
  if (faulted.length > 0) return notesOn(faulted, REPAIR_FINDINGS);
  throw badInput("no-change-named", "Nothing says what to change.", 'Add --note "what to change".');
}

function partNamed(parts: Part[], name: string): Part {
  const wanted = name
    .trim()
    .toLowerCase()
    .replace(/^.*\/(?=.*\.md$)|\.md$/g, "");
  const spellings = (part: Part): string[] => [part.id, part.title.toLowerCase(), ...part.outputs.map(({ id }) => id)];
  const part = parts.find((one) => spellings(one).includes(wanted)) ?? parts.findLast((one) => one.stage === wanted);
  if (part) return part;
  const known = parts.map((one) => (one.writesSource ? one.title.toLowerCase() : one.outputs[0]?.id));
  throw badInput(
    "unknown-document",
    `This run has written nothing called "${name}".`,
    `Name one of: ${known.join(", ")}.`,
  );
}

function extended(state: RunState, wanted: Partial<Limits>, now: string): Limits {
  const { limits, counts, workedMs, started } = state;
  const worked = Math.floor(workedMs / 1000);
  const grown = (limit: number, used: number, first: number): number => (used >= limit ? used + first : limit);
  const jobs = wanted.jobs ?? grown(limits.jobs, counts.jobs, started.limits.jobs);
  const seconds = wanted.seconds ?? grown(limits.seconds, worked, started.limits.seconds);
  const deadline = wanted.deadline ?? limits.deadline;
  if (jobs <= counts.jobs || seconds <= worked) {
    const fix = "Limits are totals for the whole run: give a higher one, or leave it out.";
    throw badInput("limit-too-low", `The run has already used ${counts.jobs} jobs and ${worked} s.`, fix);
  }
  if (deadline && deadline <= now) {
    throw badInput("limit-too-low", `The deadline, ${deadline}, has passed.`, "Give a new one, such as --deadline 2h.");
  }
  return { jobs, seconds, deadline };
}
