import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.ts";
import { readBlobs, type TreeEntry } from "./objects.ts";

export const MODE = { plain: "100644", executable: "100755", link: "120000" } as const;

/** A file as one side has it. Null where it has none. */
export type Version = { mode: string; content: Buffer } | null;

interface Sides {
  base: Version;
  ours: Version;
  theirs: Version;
}

export function sameVersion(first: Version, second: Version): boolean {
  if (first === null || second === null) return first === second;
  return first.mode === second.mode && first.content.equals(second.content);
}

/** Reads these entries in one process, and returns the means to look each up. */
export async function loadVersions(
  git: Git,
  entries: (TreeEntry | null)[],
): Promise<(entry: TreeEntry | null) => Version> {
  const blobs = await readBlobs(git, [...new Set(entries.flatMap((entry) => entry?.oid ?? []))]);
  return (entry) => {
    if (entry === null) return null;
    const content = blobs.get(entry.oid);
    if (content === undefined) throw new Error(`The git object ${entry.oid} is missing.`);
    return { mode: entry.mode, content };
  };
}

/** Merges one file three ways. `scratch` is a folder that nothing else uses meanwhile. */
export async function mergeVersions(git: Git, scratch: string, sides: Sides): Promise<Version | "conflict"> {
  const { base, ours, theirs } = sides;
  if (sameVersion(base, ours)) return theirs;
  if (sameVersion(ours, theirs) || sameVersion(base, theirs)) return ours;
  if (base === null || ours === null || theirs === null) return "conflict";
  if ([base, ours, theirs].some(({ mode }) => mode === MODE.link)) return "conflict";
  const mode = base.mode === ours.mode ? theirs.mode : ours.mode;
  // Settled here, since merge-file refuses binary files even when one side changed only the mode.
  if (base.content.equals(ours.content)) return { mode, content: theirs.content };
  if (base.content.equals(theirs.content) || ours.content.equals(theirs.content))
    return { mode, content: ours.content };
  const files = Object.entries({ ours, base, theirs }).map(([side, { content }]) => {
    writeFileSync(join(scratch, side), content);
    return join(scratch, side);
  });
  const exit = await git.attempt(["merge-file", "--stdout", "--quiet", ...files]);
  return exit.code === 0 ? { mode, content: exit.stdout } : "conflict";
}
