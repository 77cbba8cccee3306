import { blocks } from "../checks/result.ts";
import type { Note, Ruling } from "./events.ts";
import { type Finding, type RunState, stateOf, withPart } from "./state.ts";

export function evolveRuling(before: RunState, ruling: Ruling): RunState {
  const state = { ...before, counts: { ...before.counts, decisions: before.counts.decisions + 1 } };
  switch (ruling.choice) {
    case "approve":
      return Object.entries(ruling.subjects).reduce(
        (so, [part, subject]) => approve(markSeen(so, part), part, subject, ruling.accepted),
        state,
      );
    case "changes":
      return ruling.notes.reduce(addNote, ruling.shown.reduce(markSeen, state));
    case "answer":
      return ruling.notes.reduce(addNote, state);
    case "retry":
      return ruling.notes.reduce(addNote, forgetFailure(state, ruling.part));
    case "extend":
      return { ...state, limits: ruling.limits };
    case "decline":
      return { ...state, ending: { status: "cancelled" } };
  }
}

function approve(state: RunState, part: string, approved: string, accepted: string[]): RunState {
  const findings = stateOf(state, part).findings.map(
    (finding): Finding =>
      finding.status === "open" && accepted.includes(finding.id) ? { ...finding, status: "accepted" } : finding,
  );
  return withPart(state, part, { approved, findings });
}

function markSeen(state: RunState, part: string): RunState {
  const { draft, notes } = stateOf(state, part);
  if (!draft) return state;
  return withPart(state, part, { seen: { documents: draft.documents, source: draft.source, notes: notes.length } });
}

function addNote(state: RunState, note: Note): RunState {
  const { notes, questions } = stateOf(state, note.part);
  return withPart(state, note.part, {
    notes: [...notes, note],
    questions: questions.filter(({ id }) => id !== note.answers?.id),
  });
}

/** Failed checks run again before any job does, since the cause may have been a flaky test or the network. */
function forgetFailure(state: RunState, part: string): RunState {
  const { job, checks } = stateOf(state, part);
  const passed = Object.entries(checks).filter(([, result]) => !blocks(result));
  return withPart(state, part, { job: undefined, checks: Object.fromEntries(passed), setback: job?.problem });
}
