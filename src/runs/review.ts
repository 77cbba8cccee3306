import { join } from "node:path";
import { oneLine } from "../base/text.ts";
import { describeCommand } from "../checks/describe.ts";
import type { MatrixRow } from "../checks/matrix.ts";
import type { Decision } from "../flow/decision.ts";
import { currentResult, documentsOf, isApproved, sourceAt } from "../flow/digests.ts";
import type { RecordedCheck } from "../flow/events.ts";
import type { Part } from "../flow/plan.ts";
import { type Finding, stateOf } from "../flow/state.ts";
import { describeHeadMove } from "../workspace/branch.ts";
import type { Change } from "../workspace/store.ts";
import { sourceSoFar } from "./apply.ts";
import { type DecisionSummary, summarize } from "./decision-summary.ts";
import { documentsDiff } from "./differences.ts";
import { commandsIn } from "./documents.ts";
import type { Journal } from "./journal.ts";
import { matrixOf } from "./judging/matrix.ts";
import { shownDocuments } from "./open-folder.ts";
import { setupOf } from "./setup.ts";
import { storeOf } from "./store.ts";

export interface ReviewedDocument {
  path: string;
  /** The copy to read or edit. */
  file: string;
  digest: string;
  text: string;
  /** How it changed since a person last ruled on it. Empty for no change, absent the first time. */
  since?: string;
}

export interface ReviewedPart {
  id: string;
  title: string;
  summary: string;
  /** It describes the project, and is there to look things up in. */
  background: boolean;
  approved: boolean;
  skipped?: string;
  documents: ReviewedDocument[];
  /** Documents that were not written, each with the reason. */
  waived: Record<string, string>;
  checks: RecordedCheck[];
  /** Absent where the method gives the part no review. */
  review?: { summary: string; findings: Finding[] };
  /** What a person has asked for since last ruling on it, and whether anything changed. */
  requests: string[];
  unchanged: boolean;
}

/** All that a person needs in order to decide. */
export interface Review extends DecisionSummary {
  parts: ReviewedPart[];
  /** What Pawl will run to prove the code. */
  commands: string[];
  /** The paths that the stages after this stop may write, where they are limited to some. */
  writes: { title: string; globs: string[] }[];
  /** At the result: each requirement with its design, files and tests. */
  matrix: MatrixRow[];
  changes: Change[];
  /** The trees between which `changes` lie. */
  range?: [string, string];
  /** What an amendment does to documents. */
  edits: string;
  notices: string[];
}

export async function reviewOf(journal: Journal, decision: Decision): Promise<Review> {
  const { state } = journal;
  const checkpoint = "checkpoint" in decision ? decision.checkpoint : undefined;
  const parts =
    checkpoint?.parts ?? (decision.kind === "failure" || decision.kind === "questions" ? [decision.part] : []);
  const coming = checkpoint
    ? (state.route.checkpoints[state.route.checkpoints.indexOf(checkpoint) + 1]?.parts ?? [])
    : [];
  const store = await storeOf(journal);
  const range = await rangeOf(journal, decision, parts);
  const shown = state.baseline?.commands ?? [];
  const declared = commandsIn(
    journal,
    coming.flatMap(({ inputs }) => inputs),
  );
  const commands = [
    ...shown.map((one) => `${describeCommand(one)}${one.script ? `  # ${oneLine(one.script)}` : ""}`),
    ...declared.filter((line) => !shown.some((one) => describeCommand(one) === line)),
  ];
  const edited =
    decision.kind === "amendment"
      ? Object.assign({}, ...decision.amendment.edits.map(({ documents }) => documents))
      : {};
  return {
    ...summarize(journal, decision),
    parts: parts.map((part) => reviewedPart(journal, part)),
    commands:
      coming.some(({ checks }) => checks.some(({ reads }) => reads === "source")) && decision.kind === "plan"
        ? commands
        : [],
    writes: coming.flatMap(({ title, writes }) => (writes ? [{ title, globs: writes }] : [])),
    matrix: decision.kind === "result" ? await matrixOf(journal) : [],
    changes: range ? await store.changes(...range) : [],
    range,
    edits: documentsDiff(journal, documentsOf(state), edited),
    notices:
      checkpoint || decision.kind === "operation"
        ? [...(decision.kind === "result" ? acceptedIn(journal) : []), ...(await noticesOn(journal))]
        : [],
  };
}

export async function patchOf(journal: Journal, { range }: Review): Promise<string> {
  return range ? (await storeOf(journal)).diff(...range) : "";
}

async function rangeOf(journal: Journal, { kind }: Decision, parts: Part[]): Promise<[string, string] | undefined> {
  const { state } = journal;
  if (kind === "result" || kind === "operation") return [state.started.source, await sourceSoFar(journal)];
  const code = parts.findLast(({ writesSource }) => writesSource);
  return code && [stateOf(state, code.id).draft?.code?.base ?? sourceAt(state, code), sourceAt(state, code)];
}

function reviewedPart(journal: Journal, part: Part): ReviewedPart {
  const { state } = journal;
  const { draft, review, findings, notes, seen } = stateOf(state, part.id);
  const documents = shownDocuments(journal, [part]).map(({ path, digest, copy }) => {
    const since = seen?.documents[path] && documentsDiff(journal, seen.documents, { [path]: digest });
    return { path, file: join(journal.workspace, copy), digest, text: journal.text(digest), since };
  });
  return {
    id: part.id,
    title: part.title,
    summary: draft?.adopted ? "Taken over from an earlier run." : (draft?.summary ?? ""),
    background: part.shared,
    approved: isApproved(state, part),
    skipped: draft?.skipped,
    documents,
    waived: draft?.waivers ?? {},
    checks: part.checks.flatMap((check) => currentResult(state, part, check) ?? []),
    review: review && { summary: review.summary, findings },
    requests: seen ? notes.slice(seen.notes).map(({ text }) => text) : [],
    unchanged:
      seen !== undefined && seen.source === draft?.code?.source && documents.every(({ since }) => since === ""),
  };
}

function acceptedIn({ state }: Journal): string[] {
  return state.route.parts
    .flatMap(({ id }) => stateOf(state, id).findings.filter(({ status }) => status === "accepted"))
    .map(({ id, severity, problem }) => `${id} (${severity}) was accepted, not repaired: ${oneLine(problem, 200)}`);
}

async function noticesOn(journal: Journal): Promise<string[]> {
  const {
    started: { worker },
    plan,
    skippedUnits,
    ranUnconfined,
  } = journal.state;
  const doubts = worker.reviewer ? "" : ", nor show that its reviewer was independent";
  return [
    skippedUnits.length > 0 && `These units were skipped, and are not in the result: ${skippedUnits.join(", ")}.`,
    plan.disabled.length > 0 && `These checks are switched off: ${plan.disabled.join(", ")}.`,
    worker.kind === "attached" && `An attached agent did this work. Pawl could not confine it${doubts}.`,
    worker.kind === "replay" && "The agent's work is a replayed recording. The checks are real.",
    worker.confined ? ranUnconfined && "Earlier work of this run had no sandbox." : "This run has no sandbox.",
    await describeHeadMove(journal.workspace, setupOf(journal).snapshot),
  ].filter((notice) => typeof notice === "string");
}
