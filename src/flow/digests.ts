import { type Digest, digestOfValue } from "../base/digest.ts";
import type { RecordedCheck } from "./events.ts";
import { type Artifact, type Part, type PlannedCheck, partsOf } from "./plan.ts";
import { type RunState, stateOf } from "./state.ts";

// Staleness is never stored. Work names one of these digests, and counts only while that digest still holds.
// Ledgers hold them, so what goes into each is part of the stored format.

/** Every document of the run as it now stands, by path. */
export function documentsOf(state: RunState): Record<string, Digest> {
  return Object.assign({}, ...Object.values(state.parts).map((part) => part.draft?.documents));
}

/** The source as a part sees it: the snapshot, plus the code of the parts up to and including this one. */
export function sourceAt(state: RunState, upTo?: Part): string {
  let source = state.started.source;
  for (const part of partsOf(state.started.plan)) {
    source = stateOf(state, part.id).draft?.source ?? source;
    if (part.id === upTo?.id) break;
  }
  return source;
}

function digestsOf(state: RunState, artifacts: Artifact[]): (Digest | null)[] {
  const documents = documentsOf(state);
  return artifacts.map((artifact) => documents[artifact.path] ?? null);
}

/** What an author works from. */
export function basisOf(state: RunState, part: Part): Digest {
  return digestOfValue([digestsOf(state, part.inputs), stateOf(state, part.id).notes.length]);
}

/** What a reviewer judges: the part's work, and what that work must agree with. */
export function contentOf(state: RunState, part: Part): Digest {
  return digestOfValue([digestsOf(state, part.outputs), digestsOf(state, part.inputs), sourceAt(state, part)]);
}

/** A check on the source names no part, so that one run of the tests serves every stage that asks for it. */
export function checkSubject(state: RunState, part: Part, check: PlannedCheck): Digest {
  if (check.reads === "documents") return contentOf(state, part);
  const commands = part.inputs.filter((input) => input.commands);
  return digestOfValue([sourceAt(state, part), digestsOf(state, commands)]);
}

export function currentResult(state: RunState, part: Part, check: PlannedCheck): RecordedCheck | undefined {
  const subject = checkSubject(state, part, check);
  return Object.values(state.parts)
    .map((other) => other.checks[check.name])
    .find((result) => result?.subject === subject);
}

/** What an approval covers. */
export function approvalSubject(state: RunState, part: Part): Digest {
  const { draft, findings, notes } = stateOf(state, part.id);
  return digestOfValue([
    contentOf(state, part),
    notes.length,
    draft?.skipped ?? null,
    draft?.assumptions.map((assumption) => [assumption.question, assumption.default]) ?? [],
    findings.filter((finding) => finding.status !== "fixed").map((finding) => finding.id),
  ]);
}

export function isApproved(state: RunState, part: Part): boolean {
  return stateOf(state, part.id).approved === approvalSubject(state, part);
}
