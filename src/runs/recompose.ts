import { basename } from "node:path";
import { badInput } from "../base/pawl-error.ts";
import { oneLine } from "../base/text.ts";
import type { Amendment } from "../flow/events.ts";
import { notesOn, partsNamed, revisableParts } from "../flow/notes.ts";
import type { Composition, Plan } from "../flow/plan.ts";
import { routeOf } from "../flow/route.ts";
import { type PartState, type RunState, stateOf } from "../flow/state.ts";
import { composePlan } from "../method/compose.ts";
import { asEdits, takeHandEdits } from "./hand-edits.ts";
import type { Journal } from "./journal.ts";
import { shownDocuments } from "./open-folder.ts";
import { type Setup, setupOf } from "./setup.ts";

// Changes of course. Each is only proposed here: a person sees its impact, and then applies or discards it.

const REDO = "Do this again from the start, and keep nothing only because it is there.";

export interface Recomposition
  extends Partial<
    Pick<Composition, "profile" | "add" | "skip" | "depth" | "testStrategy" | "pace" | "switches" | "operations">
  > {
  redo?: string[];
  reason?: string;
}

/** Gives nothing where the plan would stay as it is. */
export function recomposed(
  journal: Journal,
  { method }: Setup,
  wish: Recomposition,
  origin: Amendment["origin"],
): Amendment | undefined {
  const { state } = journal;
  const { given } = state.plan;
  const { add = [], skip = [], redo = [], reason } = wish;
  const composed = composePlan(method, {
    ...given,
    profile: wish.profile ?? given.profile,
    depth: wish.depth ?? given.depth,
    testStrategy: wish.testStrategy ?? given.testStrategy,
    pace: wish.pace ?? given.pace,
    switches: { ...given.switches, ...wish.switches },
    operations: { ...given.operations, ...wish.operations },
    add: [...new Set([...given.add.filter((slug) => !skip.includes(slug)), ...add])],
    skip: [...new Set([...given.skip.filter((slug) => !add.includes(slug)), ...skip])],
  });
  const plan = { ...composed, inherits: codeToKeep(state, composed) };
  const outline = (one: Plan): string => JSON.stringify({ ...one, given: null });
  const notes = notesOn(
    redo.flatMap((name) => partsNamed(revisableParts(state), name)),
    [REDO, reason].filter(Boolean).join(" "),
  );
  const changed = outline(plan) !== outline(state.plan);
  if (!changed && notes.length === 0) return undefined;
  const what = [
    plan.profile !== state.plan.profile && `change to the ${plan.profile} profile`,
    add.length > 0 && `add ${add.join(", ")}`,
    skip.length > 0 && `skip ${skip.join(", ")}`,
    redo.length > 0 && `redo ${redo.join(", ")}`,
  ].filter(Boolean);
  const summary = `${what.join("; ") || "change the plan's settings"}${reason ? `: ${oneLine(reason, 600)}` : ""}`;
  return { origin, summary, edits: [], notes, plan: changed ? plan : undefined };
}

/** Code is never dropped by a change of plan. Where its part goes, as when a plan gains units, they start from it. */
function codeToKeep(state: RunState, plan: Plan): string[] {
  const { byId } = routeOf(plan, state.units);
  // A job that is still out lands before the change can be applied.
  const hasCode = ({ draft, job }: PartState): boolean => Boolean(draft?.code ?? job?.footing);
  const lost = state.route.parts.filter(
    ({ id, writes, merges }) => !byId.has(id) && !writes && !merges && hasCode(stateOf(state, id)),
  );
  const inherits = [...state.plan.inherits.filter((id) => !byId.has(id)), ...lost.map(({ id }) => id)];
  if (inherits.length === 0 || plan.parts.some(({ writesSource, writes }) => writesSource && !writes)) return inherits;
  throw badInput(
    "bad-composition",
    `The ${plan.profile} profile has no stage for the code that this run has written.`,
    "Finish this run, and start another.",
  );
}

export function recompose(journal: Journal, wish: Recomposition): void {
  const amendment = recomposed(journal, setupOf(journal), wish, "person");
  if (!amendment)
    throw badInput("no-change", "That would leave the plan as it is.", "Give --profile, --add, --skip or --redo.");
  propose(journal, amendment, []);
}

/** Replaces a document with a person's own text, or tells its author what to change. */
export function reviseInput(journal: Journal, name: string, change: { content: Buffer } | { note: string }): void {
  const parts = partsNamed(revisableParts(journal.state), name);
  if ("note" in change) {
    const summary = `revise ${parts.map(({ title }) => title).join(", ")}: ${oneLine(change.note, 600)}`;
    propose(journal, { origin: "person", summary, edits: [], notes: notesOn(parts, change.note) }, []);
    return;
  }
  const all = shownDocuments(journal, parts);
  const named = all.filter(({ path }) => basename(path, ".md") === basename(name.toLowerCase(), ".md"));
  const [document, ...others] = named.length > 0 ? named : all;
  if (!document || others.length > 0) {
    throw badInput(
      "unknown-document",
      `"${name}" is not one document.`,
      `Name one of: ${all.map(({ copy }) => copy.split("/").slice(3).join("/")).join(", ")}.`,
    );
  }
  const { edits, blobs } = asEdits(journal, [{ ...document, ...change }]);
  if (edits[0]?.documents[document.path] === document.digest)
    throw badInput("no-change", "That is the text as it stands.", "Edit the file first.");
  propose(journal, { origin: "person", summary: `replace ${basename(document.path)}`, edits, notes: [] }, blobs);
}

function propose(journal: Journal, amendment: Amendment, blobs: Buffer[]): void {
  if (journal.state.ending)
    throw badInput("run-ended", `Run ${journal.id} has ended.`, 'Start another with `pawl run "<task>"`.');
  takeHandEdits(journal);
  if (journal.recordIf((state) => (state.amendment ? undefined : { type: "amendment.proposed", amendment }), blobs))
    return;
  throw badInput(
    "amendment-open",
    `Another change of course is waiting: ${journal.state.amendment?.summary}.`,
    "Settle it first: `pawl resume` shows it.",
  );
}
