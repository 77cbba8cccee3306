import { existsSync, lstatSync } from "node:fs";
import { relative } from "node:path";
import { type Anchored, covering } from "../../policy/shapes/paths.ts";
import { childrenOf } from "../../sandbox/paths.ts";

const MOST_ENTRIES = 20_000;

/** What a pattern names on disk now. A folder that is too large to search is given whole, which only hides more. */
export function placesMatching({ base, glob }: Anchored): string[] {
  if (glob === "" || glob === "**") return existsSync(base) ? [base] : [];
  const covers = covering(glob, false);
  const deepest = glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length;
  const found: string[] = [];
  const queue = childrenOf(base);
  for (const path of queue) {
    if (queue.length > MOST_ENTRIES) return [base];
    const name = relative(base, path);
    if (covers(name)) found.push(path);
    else if (name.split("/").length < deepest && isFolder(path))
      for (const child of childrenOf(path)) queue.push(child);
  }
  return found.filter((path) => existsSync(path));
}

function isFolder(path: string): boolean {
  return existsSync(path) && lstatSync(path).isDirectory();
}
