import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { removeFromIndex } from "./check-in.ts";
import { type Git, joinRecords } from "./git.ts";
import { loadVersions, mergeVersions } from "./merge.ts";
import { type Difference, differences, setIndexEntries } from "./objects.ts";
import type { RawPath } from "./raw-path.ts";

interface Replay {
  store: Git;
  /** The user's repository, writing its objects into the scratch folder. */
  user: Git;
  scratch: string;
  commit: string;
  /** The run's changes, with paths from the top of the repository. */
  changes: Difference[];
}

/** The starting commit's tree with only the run's changes, or the paths at which they need uncommitted work. */
export async function replayOnCommit(replay: Replay): Promise<{ tree: string } | { uncommitted: RawPath[] }> {
  const { store, user, scratch, commit, changes } = replay;
  const sides = [stageSide(replay, "before"), stageSide(replay, "after")] as const;
  // Neither may be left writing when the scratch folder goes.
  await Promise.allSettled(sides);
  const [base, result] = await Promise.all(sides);
  const [userChanges, allChanges] = await Promise.all([
    differences(user, commit, base.tree),
    differences(user, commit, result.tree),
  ]);
  // A file that takes a folder's place, or the reverse, can push out committed files that the run never had.
  const touched = new Set(changes.map(({ path }) => path));
  const displaced = allChanges.filter(({ path }) => !touched.has(path)).map(({ path }) => path);
  if (displaced.length > 0) return { uncommitted: displaced };

  const results = new Map(allChanges.map(({ path, after }) => [path, after]));
  // Where the result is as committed, the run undid the user's work, and the branch needs nothing.
  const shared = userChanges.filter(({ path, before }) => touched.has(path) && (results.has(path) || before === null));
  if (shared.length === 0) return { tree: result.tree };
  const versionOf = await loadVersions(
    user,
    shared.flatMap(({ path, before, after }) => [before, after, results.get(path) ?? null]),
  );
  const uncommitted: RawPath[] = [];
  for (const { path, before: committed, after: uncommittedEntry } of shared) {
    const merged = await mergeVersions(store, scratch, {
      base: versionOf(uncommittedEntry),
      ours: versionOf(committed),
      theirs: versionOf(results.get(path) ?? null),
    });
    if (merged === "conflict" || merged === null) {
      uncommitted.push(path);
      continue;
    }
    const oid = await user.line(["hash-object", "-w", "--no-filters", "--stdin"], merged.content);
    await setIndexEntries(result.git, [{ path, mode: merged.mode, oid }]);
  }
  return uncommitted.length > 0 ? { uncommitted } : { tree: await result.git.line(["write-tree", "--missing-ok"]) };
}

/**
 * Stages one side of the changes on top of the commit as `git add` would, in an index and a folder of Pawl's.
 * That brings raw bytes into the repository's own form: its line endings, filters and hash function.
 */
async function stageSide(replay: Replay, side: "before" | "after"): Promise<{ git: Git; tree: string }> {
  const { store, user, scratch, commit, changes } = replay;
  const root = join(scratch, side);
  mkdirSync(root);
  const present = changes.flatMap((change) => (change[side] ? [{ path: change.path, ...change[side] }] : []));
  const absent = changes.filter((change) => change[side] === null).map(({ path }) => path);

  const exporter = store.withWorkTree(root).withIndex(`${root}.exported`);
  await setIndexEntries(exporter, present);
  const git = user.withWorkTree(root).withIndex(`${root}.staged`);
  await exporter.run(["checkout-index", "--all"]);
  await git.run(["read-tree", commit]);
  await removeFromIndex(git, absent);
  await git.run(["update-index", "--add", "--replace", "-z", "--stdin"], joinRecords(present.map(({ path }) => path)));
  // A partial clone lacks blobs that its commit names.
  return { git, tree: await git.line(["write-tree", "--missing-ok"]) };
}
