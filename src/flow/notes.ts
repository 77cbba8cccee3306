import { badInput } from "../base/pawl-error.ts";
import { someOf } from "../base/text.ts";
import type { Part } from "./plan.ts";
import { readAnswer, sameId } from "./reply.ts";
import type { Note } from "./ruling.ts";
import { openFindings, type Question, type RunState, stateOf } from "./state.ts";

// Turns what a person said into notes for the authors concerned.

/** The note that stands for a request with no words of its own. */
export const REPAIR_FINDINGS = "Repair the open findings.";

export interface Remarks {
  note?: string;
  /** The parts or documents that the note is about. */
  on?: string[];
  answers?: Record<string, string>;
}

/** The parts that a change can be asked of: those that an author has started on. */
export function revisableParts(state: RunState): Part[] {
  return state.route.parts.filter((part) => {
    const { draft, job } = stateOf(state, part.id);
    return part.authored && (draft || job);
  });
}

export function notesOn(parts: Part[], text: string | undefined): Note[] {
  return text?.trim() ? parts.map((part) => ({ part: part.id, text: text.trim() })) : [];
}

export function answersTo(part: Part, questions: Question[], remarks: Remarks): Note[] {
  const given = answerNotes(
    questions.map((question) => ({ part: part.id, question })),
    remarks.answers ?? {},
  );
  const notes = questions.map(({ id, question, default: fallback }): Note => {
    const text = given.findLast((note) => note.answers?.id === id)?.text ?? fallback;
    if (text !== undefined) return { part: part.id, text, answers: { id, question } };
    throw badInput("unanswered", `${id} has no answer: ${question}`, `Add --answer ${id}="…".`);
  });
  return [...notes, ...notesOn([part], remarks.note)];
}

/** A note that names no document goes to whoever can best act on it among those being decided. */
export function changesAsked(state: RunState, underDecision: Part[], remarks: Remarks): Note[] {
  const revisable = revisableParts(state);
  const assumed = revisable.flatMap(
    ({ id }) => stateOf(state, id).draft?.assumptions.map((question) => ({ part: id, question })) ?? [],
  );
  const named = (remarks.on ?? []).flatMap((name) => partsNamed(revisable, name));
  const own = underDecision.filter((part) => revisable.includes(part) && !stateOf(state, part.id).draft?.skipped);
  const lastCode = revisable.filter(({ writesSource }) => writesSource).slice(-1);
  const candidates = [named, own.filter(({ merges }) => merges), own.filter(({ shared }) => !shared), own, lastCode];
  const targets = candidates.find((parts) => parts.length > 0) ?? revisable.slice(-1);
  const notes = [...answerNotes(assumed, remarks.answers ?? {}), ...notesOn([...new Set(targets)], remarks.note)];
  if (notes.length > 0) return notes;
  const faulted = (named.length > 0 ? named : own).filter((part) => openFindings(stateOf(state, part.id)).length > 0);
  if (faulted.length > 0) return notesOn(faulted, REPAIR_FINDINGS);
  throw badInput("no-change-named", "Nothing says what to change.", 'Add --note "what to change".');
}

/** By a document, a title or a stage, with `unit/` before it or not; or by a unit's name alone, for its latest work. */
export function partsNamed(parts: Part[], name: string): Part[] {
  const wanted = name.trim().toLowerCase().replace(/\.md$/, "");
  const words = wanted.split("/");
  const unit = parts.find((part) => words.includes(part.unit?.name.toLowerCase() ?? "/"))?.unit;
  const within = unit ? parts.filter((part) => part.unit === unit) : parts;
  const spellings = (part: Part): string[] =>
    [part.id, part.title, part.title.replace(/ \(.*\)$/, ""), ...part.outputs.map(({ id }) => id)].map((one) =>
      one.toLowerCase(),
    );
  const ways = [
    within.filter((part) => spellings(part).includes(wanted)),
    within.filter((part) => spellings(part).includes(words.at(-1) ?? "")),
    within.filter(
      (part, index) =>
        part.stage === words.at(-1) &&
        !within.slice(index + 1).some((later) => later.stage === part.stage && later.unit === part.unit),
    ),
    wanted === unit?.name.toLowerCase() ? within.slice(-1) : [],
  ];
  const found = ways.find((some) => some.length > 0);
  if (found) return found;
  const known = parts.map(
    (part) => `${part.unit ? `${part.unit.name}/` : ""}${part.writesSource ? part.stage : part.outputs[0]?.id}`,
  );
  throw badInput(
    "unknown-document",
    `This run has written nothing called "${name}".`,
    `Name one of: ${someOf(known, 30)}.`,
  );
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
