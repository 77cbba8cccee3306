import { existsSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../base/digest.ts";
import { badInput, messageOf, PawlError } from "../base/pawl-error.ts";
import { hasCode, readOrNull, withScratch, writeWhole } from "./disk.ts";
import { loadVersions, mergeVersions, sameVersion, type Version } from "./merge.ts";
import { type Difference, differences, type Tree } from "./objects.ts";
import { isSourcePath, type RawPath, shownPath } from "./raw-path.ts";
import { isSecret } from "./secrets.ts";
import type { SourceStore } from "./store.ts";
import { entriesOf } from "./walk.ts";
import { checkWritable, deleteWorkingFile, occupantOf, writeWorkingFile } from "./working-files.ts";

export interface Applied {
  /** The files that were written or deleted, or would be in a dry run. Empty when there are conflicts. */
  changed: string[];
  conflicts: string[];
}

interface Plan {
  edits: Map<RawPath, Version>;
  conflicts: RawPath[];
}

/** Merges the changes from `base` to `result` into the working files. On any conflict nothing changes. */
export async function applyChanges(
  store: SourceStore,
  { base, result, dryRun = false }: { base: Tree; result: Tree; dryRun?: boolean },
): Promise<Applied> {
  const root = store.paths.workspace;
  if (!existsSync(root))
    throw badInput("workspace-missing", `${root} no longer exists.`, "Put it back, then try again.");
  // Merging a change into a file that already has it can repeat its lines, so merged files are remembered.
  const journal = join(store.paths.journals, `apply-${base}-${result}`);
  const merged = new Set(readOrNull(journal)?.toString().split("\n"));
  try {
    const { edits, conflicts } = await planEdits(store, await differences(store.git, base, result), merged);
    if (conflicts.length > 0) return { changed: [], conflicts: conflicts.map(shownPath) };
    for (const path of edits.keys()) checkWritable(root, path);
    if (!dryRun && edits.size > 0) {
      for (const [path, version] of edits) if (version !== null) merged.add(fingerprint(path, version));
      writeWhole(journal, [...merged].join("\n"), { flush: true });
      for (const [path, version] of edits) if (version === null) deleteWorkingFile(root, path);
      for (const [path, version] of edits) if (version !== null) writeWorkingFile(root, path, version);
    }
    return { changed: [...edits.keys()].map(shownPath), conflicts: [] };
  } catch (error) {
    if (!hasCode(error, "EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT")) throw error;
    const message = `Pawl could not apply the changes: ${messageOf(error)}`;
    throw new PawlError("apply-failed", message, "Mend that, then run `pawl apply` again. It finishes what is left.");
  }
}

async function planEdits(store: SourceStore, changes: Difference[], merged: Set<string>): Promise<Plan> {
  const root = store.paths.workspace;
  const versionOf = await loadVersions(
    store.git,
    changes.flatMap(({ before, after }) => [before, after]),
  );
  const deleted = new Set(changes.filter(({ after }) => after === null).map(({ path }) => path));
  const added = new Set(changes.filter(({ before }) => before === null).map(({ path }) => path));
  const plan: Plan = { edits: new Map(), conflicts: [] };
  await withScratch(store.paths.scratch, async (scratch) => {
    for (const { path, before, after } of changes) {
      const ours = isSourcePath(path) ? workingVersion(root, path, { added, deleted }) : "conflict";
      if (ours === "conflict") {
        plan.conflicts.push(path);
        continue;
      }
      if (ours !== null && merged.has(fingerprint(path, ours))) continue;
      const sides = { base: versionOf(before), ours, theirs: versionOf(after) };
      const outcome = await mergeVersions(store.git, scratch, sides);
      if (outcome !== "conflict" && sameVersion(outcome, ours)) continue;
      if (outcome === "conflict" || (ours !== null && isSecret(root, path, true))) plan.conflicts.push(path);
      else plan.edits.set(path, outcome);
    }
  });
  return plan;
}

/** The user's side of the merge. What is in the way counts as absent only if the run itself swaps file and folder. */
function workingVersion(
  root: string,
  path: RawPath,
  { added, deleted }: { added: Set<RawPath>; deleted: Set<RawPath> },
): Version | "conflict" {
  const occupant = occupantOf(root, path);
  switch (occupant.kind) {
    case "version":
      return occupant.version;
    case "blocked":
      return (deleted.has(path) ? added : deleted).has(occupant.by) ? null : "conflict";
    case "folder":
      return deleted.has(path) || holdsOnly(root, path, deleted) ? null : "conflict";
    case "special":
      return "conflict";
  }
}

function holdsOnly(root: string, folder: RawPath, files: Set<RawPath>): boolean {
  return entriesOf({ root, kind: "workspace" }, folder).every(({ path, kind }) =>
    kind === "folder" ? holdsOnly(root, path, files) : files.has(path),
  );
}

function fingerprint(path: RawPath, { mode, content }: NonNullable<Version>): string {
  return digestOf(`${path}\0${mode}\0${digestOf(content)}`);
}
