import { chmodSync } from "node:fs";
import { lstatOrNull } from "./disk.ts";
import { type Git, joinRecords } from "./git.ts";
import { checkBytes, checkCount, type Limits } from "./limits.ts";
import { onDisk, type RawPath } from "./raw-path.ts";
import type { Place } from "./walk.ts";

/** From here on one pack is cheaper than a file for each object. */
const BULK_FILES = 100;
/** Git's search for duplicates in a pack that it is writing is quadratic. */
const FILES_PER_PACK = 5000;
const BULK = { "core.bigFileThreshold": "1", "pack.compression": "0" };

export async function removeFromIndex(git: Git, paths: RawPath[]): Promise<void> {
  if (paths.length > 0) await git.run(["update-index", "--force-remove", "-z", "--stdin"], joinRecords(paths));
}

/** Files whose size, times, inode or mode are not what the index remembers. */
export function touchedFiles(git: Git): Promise<RawPath[]> {
  return git.records(["diff-files", "--name-only", "-z"]);
}

export async function addToIndex(git: Git, paths: RawPath[]): Promise<void> {
  const writer = paths.length < BULK_FILES ? git : git.with({ config: BULK });
  for (let start = 0; start < paths.length; start += FILES_PER_PACK) {
    const batch = joinRecords(paths.slice(start, start + FILES_PER_PACK));
    await writer.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], batch);
  }
}

/** Refuses what is past the limits before a byte of it is read, and makes a checkout's files readable. */
export function inspectFiles(place: Place, paths: RawPath[], limits: Limits): void {
  checkCount(limits, paths.length);
  let totalBytes = 0;
  for (const path of paths) {
    const file = onDisk(place.root, path);
    const stats = lstatOrNull(file);
    if (!stats?.isFile()) continue;
    totalBytes += stats.size;
    checkBytes(limits, path, stats.size, totalBytes);
    if (place.kind === "checkout" && (stats.mode & 0o400) === 0) chmodSync(file, stats.mode | 0o400);
  }
}
