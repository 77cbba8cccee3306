import { type Digest, digestOfValue } from "../base/digest.ts";
import type { RecordedCheck } from "./events.ts";
import type { Artifact, Part, PlannedCheck } from "./plan.ts";
import { type Draft, type RunState, stateOf } from "./state.ts";
import type { Unit } from "./unit.ts";

// Staleness is never stored. Work names one of these digests, and counts only while that digest still holds.
// Ledgers hold them, so what goes into each is part of the stored format.

/** Those of these documents that exist, as they now stand, by path. */
export function documentsOf(
  state: RunState,
  artifacts = state.route.parts.flatMap(({ outputs }) => outputs),
): Record<string, Digest> {
  const entries = artifacts.map(({ by, path }) => [path, stateOf(state, by).draft?.documents[path]]);
  return Object.fromEntries(entries.filter(([, digest]) => digest));
}

/** The part's own code, or else the last that it is built on. */
export function sourceAt(state: RunState, part: Part): string {
  const sources = [...part.builtOn, ...(part.writesSource ? [part.id] : [])].map(
    (id) => stateOf(state, id).draft?.code?.source,
  );
  return sources.findLast(Boolean) ?? state.started.source;
}

/** The source that the result holds. */
export function finalSource(state: RunState): string {
  const last = state.route.parts.findLast(({ writesSource }) => writesSource);
  return last ? sourceAt(state, last) : state.started.source;
}

export function ownsId({ ids }: Unit, id: string): boolean {
  return ids.some((own) => own === id || id.startsWith(`${own}.`) || own.startsWith(`${id}.`));
}

/** A unit rests on its own requirements and the text around them, and not on other units'. */
function digestFor(state: RunState, { unit }: Part, { by, path }: Artifact): unknown {
  const draft = stateOf(state, by).draft;
  const entries = draft?.facts.entries[path];
  if (!unit || !entries) return draft?.documents[path] ?? null;
  return Object.entries(entries).filter(([id]) => id === "" || ownsId(unit, id));
}

function inputsOf(state: RunState, part: Part): unknown[] {
  return part.inputs.map((input) => digestFor(state, part, input));
}

function workOf(state: RunState, part: Part): unknown[] {
  const { documents = {} } = stateOf(state, part.id).draft ?? {};
  const source = part.writesSource || !part.authored ? sourceAt(state, part) : null;
  return [part.outputs.map(({ path }) => documents[path] ?? null), source];
}

/** What an author works from. */
export function basisOf(state: RunState, part: Part): Digest {
  return remembered(state, part, "basis", () => {
    const { notes } = stateOf(state, part.id);
    if (part.merges) return notes.length;
    const code = part.restsOnSource ? headsOf(state, part) : null;
    return [inputsOf(state, part), notes.length, part.outputs.map(({ id }) => id), part.unit?.ids ?? null, code];
  });
}

/** The code that a part is built on. */
export function headsOf(state: RunState, part: Part): Digest {
  return remembered(state, part, "heads", () =>
    part.builtOn.map((id) => stateOf(state, id).draft?.code?.source ?? null),
  );
}

/** What a reviewer judges: the part's work, and what that work must agree with. */
export function contentOf(state: RunState, part: Part): Digest {
  return remembered(state, part, "content", () => [workOf(state, part), inputsOf(state, part), part.unit?.ids ?? null]);
}

/** A check on the source names no part, so that one run of the tests serves the stage after it too. */
export function checkSubject(state: RunState, part: Part, check: PlannedCheck): Digest {
  if (check.reads === "documents") return contentOf(state, part);
  return remembered(state, part, "source", () => {
    const commands = part.inputs.filter((input) => input.commands);
    return [sourceAt(state, part), Object.values(documentsOf(state, commands))];
  });
}

export function currentResult(state: RunState, part: Part, check: PlannedCheck): RecordedCheck | undefined {
  const subject = checkSubject(state, part, check);
  // Once a merge has been checked itself, it holds the findings, so no earlier part's result can stand in for it.
  const borrows = check.reads === "source" && !(part.merges && stateOf(state, part.id).checks[check.name]);
  const holders = borrows ? [part.id, ...part.builtOn] : [part.id];
  return holders.map((id) => stateOf(state, id).checks[check.name]).find((result) => result?.subject === subject);
}

/** What an approval covers. A document that is redone and comes out the same stays approved. */
export function approvalSubject(state: RunState, part: Part): Digest {
  return remembered(state, part, "approval", () => {
    const { draft, findings, notes } = stateOf(state, part.id);
    return [
      workOf(state, part),
      notes.length,
      [draft?.skipped ?? null, draft?.waivers ?? {}],
      draft?.assumptions.map((assumption) => [assumption.question, assumption.default]) ?? [],
      findings.filter((finding) => finding.status !== "fixed").map((finding) => finding.id),
    ];
  });
}

export function isApproved(state: RunState, part: Part): boolean {
  return stateOf(state, part.id).approved?.subject === approvalSubject(state, part);
}

/** What leave to run an operation covers. */
export function operationSubject(state: RunState, part: Part): Digest {
  return digestOfValue([part.operation, finalSource(state)]);
}

const MEMORY = new WeakMap<Part, { own: unknown; drafts: (Draft | undefined)[]; digests: Map<string, Digest> }>();

/** A run with many units asks for each of these after every event, and an event changes one part. */
function remembered(state: RunState, part: Part, name: string, value: () => unknown): Digest {
  const own = state.parts[part.id];
  const drafts = part.after.map((id) => state.parts[id]?.draft);
  let memory = MEMORY.get(part);
  if (!memory || memory.own !== own || memory.drafts.some((draft, index) => draft !== drafts[index])) {
    memory = { own, drafts, digests: new Map() };
    MEMORY.set(part, memory);
  }
  const digest = memory.digests.get(name) ?? digestOfValue(value());
  memory.digests.set(name, digest);
  return digest;
}
