import { rmSync } from "node:fs";
import { JOB_DIR, OPEN_DIR, RECORDS_DIR } from "../base/layout.ts";
import { type Git, GitError, joinRecords, splitRecords } from "./git.ts";
import { checkCount, checkPathLength, type Limits } from "./limits.ts";
import { compareWithListing, type Listing } from "./listing.ts";
import { nameOf, onDisk, type RawPath } from "./raw-path.ts";
import { type Entry, entriesOf, type Place } from "./walk.ts";

/** The name under which `apply` writes a file before renaming it into place. */
export const APPLY_DRAFT = ".pawl-apply-draft";

const NEVER_SOURCE = new Set([".git", "node_modules", "__pycache__", APPLY_DRAFT]);
/** Cargo, pytest, mypy and ruff mark what they build with the first, and a Python environment holds the second. */
const MARKS_OF_OUTPUT = new Set(["CACHEDIR.TAG", "pyvenv.cfg"]);
const PAWL_FOLDERS = new Set([RECORDS_DIR, OPEN_DIR, JOB_DIR]);
/** Asking git about a few too many paths is cheaper than a process for each level of folders. */
const PATHS_PER_QUESTION = 2000;

interface Search {
  git: Git;
  place: Place;
  /** Files that are source whatever the ignore rules say. */
  tracked: Listing;
  /** A file of the ignore rules that come from outside the place. */
  excludes: string;
  limits: Limits;
}

export interface Found {
  /** Tracked files that are not there. */
  missing: RawPath[];
  untracked: RawPath[];
  /** Repositories inside a workspace, which were not entered. A checkout's are plain folders. */
  repositories: RawPath[];
}

/** Git's own walk is no use here: it stops at a nested `.git`, and reads it. */
export async function findSource(search: Search): Promise<Found> {
  const found: Found = { missing: [], untracked: [], repositories: [] };
  let pending: Entry[] = [];
  const submodules = new Set<RawPath>();
  compareWithListing(search.place, search.tracked, {
    visit(entry, listed): boolean {
      if (PAWL_FOLDERS.has(entry.path)) return false;
      if (listed === entry.kind) return true;
      // An index lists a submodule as it does a file.
      if (listed === "file") submodules.add(entry.path);
      if (admit(search, entry)) pending.push(entry);
      return false;
    },
    missing: (file) => found.missing.push(file),
  });
  while (pending.length > 0) {
    const { leaves, repositories } = openFolders(search, pending);
    const ignored = await findIgnored(search, [...leaves.map((entry) => entry.path), ...repositories]);
    const kept = leaves.filter((entry) => !ignored.has(entry.path));
    for (const entry of kept) if (entry.kind === "file") found.untracked.push(entry.path);
    found.repositories.push(...repositories.filter((path) => !ignored.has(path) || submodules.has(path)));
    checkCount(search.limits, found.untracked.length);
    pending = kept.filter((entry) => entry.kind === "folder");
  }
  return found;
}

function admit({ place, limits }: Search, { path, kind }: Entry): boolean {
  checkPathLength(limits, path);
  const name = nameOf(path).toLowerCase();
  if (kind === "special") {
    // Git would wait for ever on a pipe by one of these names.
    const readByGit = name === ".gitignore" || name === ".gitattributes";
    if (readByGit && place.kind === "checkout") rmSync(onDisk(place.root, path));
    return false;
  }
  return !NEVER_SOURCE.has(name) && !PAWL_FOLDERS.has(path);
}

/** Replaces folders by their contents, breadth first, until there is enough to ask about. */
function openFolders(search: Search, pending: Entry[]): { leaves: Entry[]; repositories: RawPath[] } {
  const queue = [...pending];
  const leaves: Entry[] = [];
  const repositories: RawPath[] = [];
  const enough = 2 * pending.length + PATHS_PER_QUESTION;
  for (const entry of queue) {
    if (entry.kind === "file" || queue.length > enough) {
      leaves.push(entry);
      continue;
    }
    const children = entriesOf(search.place, entry.path);
    if (search.place.kind === "workspace" && children.some((child) => nameOf(child.path) === ".git")) {
      repositories.push(entry.path);
      continue;
    }
    if (children.some(({ path }) => MARKS_OF_OUTPUT.has(nameOf(path)))) continue;
    for (const child of children) if (admit(search, child)) queue.push(child);
  }
  return { leaves, repositories };
}

async function findIgnored({ git, place, excludes }: Search, paths: RawPath[]): Promise<Set<RawPath>> {
  if (paths.length === 0) return new Set();
  // The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
  const exit = await git
    .withWorkTree(place.root)
    .with({ config: { "core.excludesFile": excludes }, env: { GIT_FLUSH: "0" } })
    .attempt(["check-ignore", "--no-index", "-z", "--stdin"], joinRecords(paths.map((path) => `./${path}`)));
  if (exit.code !== 0 && exit.code !== 1) throw new GitError("check-ignore", exit);
  return new Set(splitRecords(exit.stdout).map((path) => path.slice(2)));
}
