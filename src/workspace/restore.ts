import { rmSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { lstatOrNull, removeTree } from "./disk.ts";
import { type Git, GitError } from "./git.ts";
import { compareWithListing, type Listing } from "./listing.ts";
import type { Tree } from "./objects.ts";
import { ancestorsOf, isWithin, onDisk, type RawPath } from "./raw-path.ts";
import type { Entry } from "./walk.ts";

/** From here on, reading every file again at the next few steps costs more than waiting out the second. */
const FILES_WORTH_A_WAIT = 3000;
/** File times come from a clock that lags by up to a tick. */
const CLOCK_TICK_MS = 15;

interface Target {
  tree: Tree;
  listing: Listing;
  keep: RawPath[];
}

/**
 * Makes a directory hold exactly a tree, writing only what differs.
 *
 * Git trusts a file whose times match the index to the second, unless the file is as new as the index. That is sound
 * only for files that git wrote itself, since a job can backdate its own. So nothing else ever writes this index.
 */
export async function restore(git: Git, at: { directory: string; index: string }, target: Target): Promise<void> {
  const fresh = lstatOrNull(at.index) === null;
  const write = async (): Promise<void> => {
    rmSync(`${at.index}.lock`, { force: true });
    removeStrays(at.directory, target);
    await git.withWorkTree(at.directory).withIndex(at.index).run(["read-tree", "--reset", "-u", target.tree]);
  };
  await write().catch((error: unknown) => {
    // A crash can damage the index. Without one, git writes every file.
    if (!(error instanceof GitError)) throw error;
    rmSync(at.index, { force: true });
    return write();
  });
  if (fresh && target.listing.fileCount >= FILES_WORTH_A_WAIT) await outliveSecond(at.index);
}

/** Runs before git does, which leaves git only plain files and folders to look at. */
export function removeStrays(root: string, { listing, keep }: Target): void {
  const aboveKept = new Set(keep.flatMap(ancestorsOf));
  compareWithListing({ root, kind: "checkout" }, listing, {
    visit(entry, listed): boolean {
      if (listed === entry.kind) return true;
      if (listed === undefined && isKept(root, entry, keep)) return false;
      if (listed === undefined && entry.kind === "folder" && aboveKept.has(entry.path)) return true;
      removeTree(onDisk(root, entry.path), root);
      return false;
    },
  });
}

/** A link in the place of a kept folder goes: whoever fills that folder next would write through it. */
function isKept(root: string, { path, kind }: Entry, keep: RawPath[]): boolean {
  if (kind === "special") return false;
  if (keep.includes(path)) return !lstatOrNull(onDisk(root, path))?.isSymbolicLink();
  return keep.some((kept) => isWithin(path, kept));
}

/** Once the second of the last write has passed, any edit shows in a file's ctime, and git need reread nothing. */
async function outliveSecond(index: string): Promise<void> {
  const nextSecond = Math.floor((lstatOrNull(index)?.mtimeMs ?? 0) / 1000) + 1;
  const wait = nextSecond * 1000 + CLOCK_TICK_MS - Date.now();
  if (wait > 1000 + CLOCK_TICK_MS) return;
  await sleep(Math.max(0, wait));
  utimesSync(index, nextSecond, nextSecond);
}
