import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratch } from "./disk.ts";
import type { Git } from "./git.ts";
import { loadVersions, MODE, mergeVersions, type Version } from "./merge.ts";
import { type Difference, differences, setIndexEntries, type Tree, type TreeEntry } from "./objects.ts";
import { ancestorsOf, type RawPath, shownPath } from "./raw-path.ts";
import type { SourceStore } from "./store.ts";

/** A tree and its commit. The starting snapshot has no commit: every history begins there. */
export interface Head {
  source: Tree;
  commit: string;
}

export type Merged = Head & { conflicts: string[] };

const REMOVED: TreeEntry = { mode: "0", oid: "0".repeat(40) };

export async function commitOn({ git }: SourceStore, source: Tree, parents: string[], message: string): Promise<Head> {
  const flags = parents.filter(Boolean).flatMap((parent) => ["-p", parent]);
  return { source, commit: await git.line(["commit-tree", ...flags, source], message) };
}

/**
 * Merges in the order given. A head that another already holds is passed over, so a conflict is resolved only once.
 * A conflict in text leaves git's markers in the file, and any other keeps the side that still has the file.
 */
export async function mergeHeads(store: SourceStore, snapshot: Tree, all: Head[]): Promise<Merged> {
  const heads = [...new Map(all.filter(({ commit }) => commit).map((head) => [head.commit, head])).values()];
  const commits = heads.map(({ commit }) => commit);
  const tips = heads.length > 1 ? await store.git.line(["merge-base", "--independent", ...commits]) : commits.join();
  const [first = { source: snapshot, commit: "" }, ...rest] = heads.filter(({ commit }) => tips.includes(commit));
  let merged: Merged = { source: first.source, commit: first.commit, conflicts: [] };
  for (const head of rest) {
    const common = (await store.git.attempt(["merge-base", merged.commit, head.commit])).stdout.toString().trim();
    const { source, conflicts } = await mergeTrees(store, common || snapshot, merged.source, head.source);
    const made = await commitOn(store, source, [merged.commit, head.commit], "Merge");
    merged = { ...made, conflicts: [...new Set([...merged.conflicts, ...conflicts])] };
  }
  return merged;
}

async function mergeTrees(store: SourceStore, base: string, ours: Tree, theirs: Tree): Promise<Omit<Merged, "commit">> {
  const [mine, incoming] = await Promise.all([ours, theirs].map((tree) => differences(store.git, base, tree)));
  const changed = new Map(mine?.map((change) => [change.path, change]));
  const files = new Set(mine?.filter(({ after }) => after).map(({ path }) => path));
  const folders = new Set([...files].flatMap(ancestorsOf));
  return withScratch(store.paths.scratch, async (scratch) => {
    const entries: (TreeEntry & { path: RawPath })[] = [];
    const conflicts: string[] = [];
    for (const change of incoming ?? []) {
      const { path, after } = change;
      const other = changed.get(path);
      const collides = after && (folders.has(path) || ancestorsOf(path).some((above) => files.has(above)));
      const { entry, clean } = other
        ? await mergeFile(store.git, scratch, other, change)
        : { entry: after, clean: true };
      if (collides || !clean) conflicts.push(shownPath(path));
      if (!collides) entries.push({ ...(entry ?? REMOVED), path });
    }
    const git = store.git.withIndex(join(scratch, "index"));
    await git.run(["read-tree", ours]);
    await setIndexEntries(git, entries);
    return { source: await git.line(["write-tree"]), conflicts };
  });
}

async function mergeFile(
  git: Git,
  scratch: string,
  mine: Difference,
  theirs: Difference,
): Promise<{ entry: TreeEntry | null; clean: boolean }> {
  const versionOf = await loadVersions(git, [mine.before, mine.after, theirs.after]);
  const sides = { base: versionOf(mine.before), ours: versionOf(mine.after), theirs: versionOf(theirs.after) };
  const outcome = await mergeVersions(git, scratch, sides);
  const version = outcome === "conflict" ? await withMarkers(git, scratch, sides) : outcome;
  const entry = version && {
    mode: version.mode,
    oid: await git.line(["hash-object", "-w", "--stdin"], version.content),
  };
  return { entry, clean: outcome !== "conflict" };
}

async function withMarkers(
  git: Git,
  scratch: string,
  { ours, base, theirs }: Record<"ours" | "base" | "theirs", Version>,
): Promise<Version> {
  if (!ours || !theirs || [ours, theirs].some(({ mode }) => mode === MODE.link)) return ours ?? theirs;
  const files = [ours, base, theirs].map((side, index) => {
    writeFileSync(join(scratch, `side-${index}`), side?.content ?? "");
    return join(scratch, `side-${index}`);
  });
  const labels = ["one side", "before", "the other side"].flatMap((label) => ["-L", label]);
  const { stdout } = await git.attempt(["merge-file", "--stdout", "--quiet", "--diff3", ...labels, ...files]);
  // It prints nothing for a binary file.
  return stdout.length > 0 ? { mode: ours.mode, content: stdout } : ours;
}
