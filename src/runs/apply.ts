import { digestOf } from "../base/digest.ts";
import { badInput, PawlError } from "../base/pawl-error.ts";
import { someOf } from "../base/text.ts";
import { documentsOf, finalSource, headsOf } from "../flow/digests.ts";
import { stateOf } from "../flow/state.ts";
import { SPACE_DIR } from "../method/compose.ts";
import { withLessons } from "../method/lessons.ts";
import { applyChanges } from "../workspace/apply.ts";
import { mergeHeads } from "../workspace/history.ts";
import type { Change } from "../workspace/store.ts";
import type { Journal } from "./journal.ts";
import { readDocument } from "./plain-files.ts";
import { storeOf } from "./store.ts";

export interface Applied {
  run: string;
  changed: string[];
  /** Shared documents that stay as they are, because someone has written their own. */
  kept: string[];
}

/** The run's changes to the source so far, against the snapshot that it started from. */
export async function diffRun(journal: Journal): Promise<{ run: string; changes: Change[]; patch: string }> {
  const store = await storeOf(journal);
  const [from, to] = [journal.state.started.source, await sourceSoFar(journal)];
  const [changes, patch] = await Promise.all([store.changes(from, to), store.diff(from, to)]);
  return { run: journal.id, changes, patch };
}

/** Units that are not merged yet are shown as they would be. */
export async function sourceSoFar(journal: Journal): Promise<string> {
  const { state } = journal;
  const code = state.route.parts.filter(({ writesSource }) => writesSource);
  const merging = code.find(({ merges }) => merges);
  const settled = merging
    ? stateOf(state, merging.id).draft?.merged?.heads === headsOf(state, merging)
    : finalSource(state) !== state.started.source;
  if (settled) return finalSource(state);
  const unmerged = [...state.plan.inherits, ...code.flatMap(({ id, merges }) => (merges ? [] : id))];
  const heads = unmerged.flatMap((id) => stateOf(state, id).draft?.code ?? []);
  return (await mergeHeads(await storeOf(journal), state.started.source, heads)).source;
}

/** Merges an approved result into the working files, all of it or none. */
export async function applyRun(journal: Journal, dryRun = false): Promise<Applied> {
  const { state, id: run } = journal;
  if (state.ending?.status !== "completed") {
    const fix = state.ending ? `\`pawl diff ${run}\` still shows its changes.` : `Go on with \`pawl resume ${run}\`.`;
    throw badInput("not-approved", `Run ${run} has no approved result to apply.`, fix);
  }
  const store = await storeOf(journal);
  const { replaced, fresh, kept } = sharedDocuments(journal);
  const base = await store.withFiles(state.started.source, replaced);
  const result = await store.withFiles(state.ending.result, fresh);
  const { changed, conflicts } = await applyChanges(store, { base, result, dryRun });
  if (conflicts.length > 0) {
    const { branch } = state.ending;
    const merge = branch.made ? `, or merge the branch ${branch.name} with git` : "";
    throw new PawlError(
      "apply-conflict",
      `Nothing was changed: your edits and the run's conflict in ${someOf(conflicts)}.`,
      `See the run's side with \`pawl diff ${run}\`. Set your edits there aside and apply again${merge}.`,
    );
  }
  if (!dryRun) journal.recordIf(() => ({ type: "run.applied", changed: changed.length }));
  return { run, changed, kept };
}

/** What a project's runs share. A newer code map replaces one that Pawl wrote, and lessons are added to the memory files. */
function sharedDocuments(journal: Journal): Record<"replaced" | "fresh", Map<string, Uint8Array>> & { kept: string[] } {
  const { ledger } = journal.home;
  const sorted = {
    replaced: new Map<string, Uint8Array>(),
    fresh: new Map<string, Uint8Array>(),
    kept: [] as string[],
  };
  for (const [path, digest] of Object.entries(documentsOf(journal.state))) {
    if (path.startsWith(`${journal.state.plan.record}/`)) continue;
    const there = readDocument(journal.workspace, path);
    if (there && !ledger.hasBlob(digestOf(there))) sorted.kept.push(path);
    else sorted.fresh.set(path, ledger.blob(digest));
    if (there && sorted.fresh.has(path)) sorted.replaced.set(path, there);
  }
  for (const scope of ["project", "team"]) {
    const lessons = journal.state.lessons.filter((lesson) => lesson.scope === scope);
    const path = `${SPACE_DIR}/memory/${scope}.md`;
    const there = lessons.length > 0 ? readDocument(journal.workspace, path) : undefined;
    if (lessons.length > 0)
      sorted.fresh.set(path, Buffer.from(withLessons(there?.toString() ?? "", lessons, journal.state.started)));
    if (there) sorted.replaced.set(path, there);
  }
  return sorted;
}
