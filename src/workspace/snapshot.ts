import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { addToIndex, inspectFiles, removeFromIndex, touchedFiles } from "./check-in.ts";
import { withScratch, writeWhole } from "./disk.ts";
import { findSource } from "./find-source.ts";
import { type Git, GitError, joinRecords } from "./git.ts";
import { copyIndex } from "./git-dir.ts";
import { storeGit } from "./git-settings.ts";
import { outerIgnoreRules } from "./ignore-rules.ts";
import { SNAPSHOT_LIMITS } from "./limits.ts";
import { Listing } from "./listing.ts";
import type { Tree } from "./objects.ts";
import { childOf, type RawPath, shownPath } from "./raw-path.ts";
import { findRepository, type Head, type Repository, readHead, readTracked } from "./repository.ts";
import { isSecret } from "./secrets.ts";
import type { StorePaths } from "./store-paths.ts";

/** The workspace at one moment. Plain JSON. */
export interface Snapshot {
  tree: Tree;
  /** Null without a repository or a commit. */
  head: Head | null;
  /** Secret files that were left out. */
  withheld: string[];
  /** Submodules and nested repositories, whose files the tree holds as plain files. */
  nested: string[];
}

interface Inventory {
  files: Set<RawPath>;
  withheld: Set<RawPath>;
  nested: Set<RawPath>;
}

export function takeSnapshot(paths: StorePaths, withhold?: (path: string) => boolean): Promise<Snapshot> {
  return withScratch(paths.scratch, async (scratch) => {
    const repository = await findRepository(paths.workspace);
    const inventory: Inventory = { files: new Set(), withheld: new Set(), nested: new Set() };
    const [head, rules] = await Promise.all([
      repository && readHead(repository),
      survey({ paths, scratch, inventory }, "", repository),
    ]);
    for (const path of withhold ? inventory.files : []) {
      if (withhold?.(shownPath(path)) && inventory.files.delete(path)) inventory.withheld.add(path);
    }
    const tree = await storeFiles(paths, join(scratch, "index"), inventory.files);
    writeWhole(paths.excludes, rules, { flush: true });
    const shown = (raw: Iterable<RawPath>): string[] => [...raw].sort().map(shownPath);
    return { tree, head, withheld: shown(inventory.withheld), nested: shown(inventory.nested) };
  });
}

/** Adds a folder's source to the inventory, each nested repository by its own rules. Returns the folder's outer rules. */
async function survey(
  context: { paths: StorePaths; scratch: string; inventory: Inventory },
  folder: RawPath,
  repository: Repository | null,
): Promise<string> {
  const { paths, scratch, inventory } = context;
  const root = join(paths.workspace, shownPath(folder));
  const [rules, index] = await Promise.all([outerIgnoreRules(root, repository), repository && readTracked(root)]);
  const excludes = join(scratch, "excludes");
  writeWhole(excludes, rules);
  const found = await findSource({
    git: storeGit(paths.projectStore),
    place: { root, kind: "workspace" },
    tracked: new Listing(joinRecords(index?.paths ?? [])),
    excludes,
    limits: SNAPSHOT_LIMITS,
  });
  const take = (file: RawPath, checkedIn: boolean): void => {
    const path = childOf(folder, file);
    if (isSecret(paths.workspace, path, checkedIn)) inventory.withheld.add(path);
    else inventory.files.add(path);
  };
  const missing = new Set(found.missing);
  for (const file of index?.paths ?? []) if (!missing.has(file)) take(file, true);
  for (const file of found.untracked) take(file, false);
  for (const submodule of index?.submodules ?? []) inventory.nested.add(childOf(folder, submodule));
  for (const inner of found.repositories) {
    const innerRoot = join(root, shownPath(inner));
    if (!existsSync(innerRoot)) continue;
    const innerRepository = await findRepository(innerRoot);
    if (innerRepository?.prefix === "") inventory.nested.add(childOf(folder, inner));
    await survey(context, childOf(folder, inner), innerRepository);
  }
  return rules;
}

/** Works on a copy of the last snapshot's index, so only changed files are read and no lock is shared with another run. */
async function storeFiles(paths: StorePaths, index: string, files: Set<RawPath>): Promise<Tree> {
  const git = storeGit(paths.projectStore).withWorkTree(paths.workspace).withIndex(index);
  copyIndex(paths.snapshotIndex, index);
  const tree = await updateIndex(git, paths.workspace, files).catch((error: unknown) => {
    // The kept index was damaged, or a file changed while git read it.
    if (!(error instanceof GitError)) throw error;
    rmSync(index, { force: true });
    return updateIndex(git, paths.workspace, files);
  });
  if (existsSync(index)) renameSync(index, paths.snapshotIndex);
  return tree;
}

async function updateIndex(git: Git, root: string, files: Set<RawPath>): Promise<Tree> {
  const indexed = await git.records(["ls-files", "-z"]);
  await removeFromIndex(
    git,
    indexed.filter((path) => !files.has(path)),
  );
  const known = new Set(indexed);
  const changed = await touchedFiles(git);
  for (const path of files) if (!known.has(path)) changed.push(path);
  inspectFiles({ root, kind: "workspace" }, changed, SNAPSHOT_LIMITS);
  // In order, git appends to its index instead of shifting it.
  await addToIndex(git, changed.sort());
  return git.line(["write-tree"]);
}
