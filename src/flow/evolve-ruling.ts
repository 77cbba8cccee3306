import { digestOfValue } from "../base/digest.ts";
import { blocks } from "../checks/result.ts";
import { operationSubject } from "./digests.ts";
import type { Amendment } from "./events.ts";
import { withUnits } from "./evolve-delivery.ts";
import type { Note, Ruling } from "./ruling.ts";
import { type Finding, type RunState, rerouted, stateOf, withPart } from "./state.ts";

export function evolveRuling(before: RunState, ruling: Ruling): RunState {
  const counted = { ...before, counts: { ...before.counts, decisions: before.counts.decisions + 1 } };
  const state =
    "part" in ruling ? withPart(counted, ruling.part, { rulings: stateOf(before, ruling.part).rulings + 1 }) : counted;
  switch (ruling.choice) {
    case "approve":
      return Object.entries(ruling.subjects).reduce(
        (so, [part, subject]) => approve(markSeen(so, part), part, subject, ruling.accepted),
        { ...state, lessons: [...state.lessons, ...ruling.lessons] },
      );
    case "changes":
      return ruling.notes.reduce(addNote, ruling.shown.reduce(markSeen, state));
    case "answer":
      return ruling.notes.reduce(addNote, state);
    case "retry":
      return ruling.notes.reduce(
        addNote,
        withPart(forgetFailure(state, ruling.part), ruling.part, { advice: ruling.advice }),
      );
    case "extend":
      return { ...state, limits: ruling.limits };
    case "allow":
    case "refuse": {
      const said = Object.fromEntries(ruling.actions.map((action) => [action, ruling.choice === "allow"]));
      return liftPause({ ...state, permits: { ...state.permits, ...said } }, ruling.part);
    }
    case "skip":
      return ruling.operation
        ? skipOperation(state, ruling.operation)
        : rerouted({ ...state, skippedUnits: [...state.skippedUnits, ...ruling.units] });
    case "operate": {
      const { operation } = stateOf(state, ruling.part);
      if (ruling.attempt !== operation.attempts + 1 || operation.phase === "started") return state;
      return withPart(state, ruling.part, { operation: { ...operation, subject: ruling.subject, phase: "granted" } });
    }
    case "apply":
    case "discard": {
      const { amendment } = state;
      if (!amendment || digestOfValue(amendment) !== ruling.amendment) return state;
      return {
        ...(ruling.choice === "apply" ? amended(state, amendment) : state),
        amendment: state.deferred,
        deferred: undefined,
      };
    }
    case "retake":
      return { ...state, baseline: undefined };
    case "proceed":
      return { ...state, baseline: state.baseline && { ...state.baseline, waived: true } };
    case "accept":
      return { ...state, methodAccepted: true };
    case "decline":
      return { ...state, ending: { status: "cancelled" } };
  }
}

/** The state as it would be with an amendment applied. */
export function amended(state: RunState, { plan, edits, notes }: Amendment): RunState {
  return notes.reduce(addNote, edits.reduce(takeEdit, plan ? rerouted({ ...state, plan }) : state));
}

function takeEdit(state: RunState, { part, documents, facts }: Amendment["edits"][number]): RunState {
  const { draft } = stateOf(state, part);
  if (!draft) return state;
  const editedByHand = [...new Set([...draft.editedByHand, ...Object.keys(documents)])];
  const edited = { ...draft, documents: { ...draft.documents, ...documents }, facts, editedByHand };
  // The last author's conversation has not seen this text, so any repair starts a new one.
  return withUnits(withPart(state, part, { draft: edited, job: undefined, reviews: 0 }), facts);
}

function approve(state: RunState, part: string, subject: string, accepted: string[]): RunState {
  const { findings, notes } = stateOf(state, part);
  const accept = (one: Finding): Finding =>
    one.status === "open" && accepted.includes(one.id) ? { ...one, status: "accepted" } : one;
  return withPart(state, part, { approved: { subject, notes: notes.length }, findings: findings.map(accept) });
}

function markSeen(state: RunState, part: string): RunState {
  const { draft, notes } = stateOf(state, part);
  if (!draft) return state;
  return withPart(state, part, {
    seen: { documents: draft.documents, source: draft.code?.source, notes: notes.length },
  });
}

function addNote(state: RunState, note: Note): RunState {
  const { notes, questions } = stateOf(state, note.part);
  return withPart(state, note.part, {
    notes: [...notes, note],
    questions: questions.filter(({ id }) => id !== note.answers?.id),
  });
}

function skipOperation(state: RunState, id: string): RunState {
  const [part, { operation }] = [state.route.byId.get(id), stateOf(state, id)];
  if (!part || operation.phase === "started") return state;
  return withPart(state, id, { operation: { ...operation, subject: operationSubject(state, part), phase: "skipped" } });
}

function liftPause(state: RunState, part: string): RunState {
  const { job } = stateOf(state, part);
  return job?.pause
    ? withPart(state, part, { job: { ...job, slowed: 0, pause: { ...job.pause, lifted: true } } })
    : state;
}

/** Failed checks run again before any job does, since the cause may have been a flaky test or the network. */
function forgetFailure(state: RunState, part: string): RunState {
  const { job, checks } = stateOf(state, part);
  if (job?.pause) return liftPause(state, part);
  if (job?.phase === "working" || job?.phase === "submitted") return state;
  const passed = Object.entries(checks).filter(([, result]) => !blocks(result));
  return withPart(state, part, { job: undefined, checks: Object.fromEntries(passed), setback: job?.problem });
}
