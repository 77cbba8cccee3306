import { describeCommand } from "../checks/describe.ts";
import { testCommands } from "../checks/toolchains.ts";
import type { Decision } from "../flow/decision.ts";
import { currentResult, isApproved, sourceAt } from "../flow/digests.ts";
import type { RecordedCheck } from "../flow/events.ts";
import type { Part } from "../flow/plan.ts";
import { type Finding, stateOf } from "../flow/state.ts";
import { describeHeadMove } from "../workspace/branch.ts";
import type { Change } from "../workspace/store.ts";
import { commandsIn } from "./check.ts";
import { documentsDiff } from "./differences.ts";
import type { Journal } from "./journal.ts";
import { shownAt } from "./open-folder.ts";
import { setupOf } from "./setup.ts";
import { type DecisionSummary, summarize } from "./status.ts";
import { storeOf } from "./store.ts";

export interface ReviewedDocument {
  id: string;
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
  waived: string[];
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
  changes: Change[];
  notices: string[];
}

export async function reviewOf(journal: Journal, decision: Decision): Promise<Review> {
  const { state } = journal;
  const parts = "checkpoint" in decision ? decision.checkpoint.parts : "part" in decision ? [decision.part] : [];
  const store = await storeOf(journal);
  const base = state.started.source;
  const showsCode = decision.kind === "result" || parts.some(({ writesSource }) => writesSource);
  const commands = async (): Promise<string[]> => {
    const own = testCommands((await store.list(base)).map(({ path }) => path)).map(describeCommand);
    return [
      ...new Set([
        ...own,
        ...commandsIn(
          journal,
          parts.flatMap(({ outputs }) => outputs),
        ),
      ]),
    ];
  };
  return {
    ...summarize(journal, decision),
    parts: parts.map((part) => reviewedPart(journal, part)),
    commands: decision.kind === "plan" ? await commands() : [],
    changes: showsCode ? await store.changes(base, sourceAt(state)) : [],
    notices: "checkpoint" in decision ? await noticesOn(journal) : [],
  };
}

function reviewedPart(journal: Journal, part: Part): ReviewedPart {
  const { state } = journal;
  const { draft, review, findings, notes, seen } = stateOf(state, part.id);
  const documents = part.outputs.flatMap(({ id, path }) => {
    const digest = draft?.documents[path];
    if (!digest) return [];
    const since = seen && documentsDiff(journal, seen.documents, { [path]: digest });
    return [{ id, path, file: shownAt(journal, path), digest, text: journal.text(digest), since }];
  });
  return {
    id: part.id,
    title: part.title,
    summary: draft?.summary ?? "",
    background: part.shared,
    approved: isApproved(state, part),
    skipped: draft?.skipped,
    documents,
    waived: part.waived,
    checks: part.checks.flatMap((check) => currentResult(state, part, check) ?? []),
    review: review && { summary: review.summary, findings },
    requests: seen ? notes.slice(seen.notes).map(({ text }) => text) : [],
    unchanged: seen !== undefined && seen.source === draft?.source && documents.every(({ since }) => !since),
  };
}

async function noticesOn(journal: Journal): Promise<string[]> {
  const { worker } = journal.state.started;
  return [
    worker.kind === "attached" &&
      "An attached agent did this work. Pawl could not confine it, nor show that its reviewer was independent.",
    worker.kind === "replay" && "The agent's work is a replayed recording. The checks are real.",
    !worker.confined && "This run has no sandbox.",
    await describeHeadMove(journal.workspace, setupOf(journal).snapshot),
  ].filter((notice) => typeof notice === "string");
}
