import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { PawlError } from "../base/pawl-error.ts";
import { userGit } from "./git-settings.ts";
import type { RawPath } from "./raw-path.ts";

/** The user's repository, as seen from a folder in it. */
export interface Repository {
  top: string;
  /** Shared by linked worktrees. */
  commonDir: string;
  /** From the top to the folder: empty, or ending in a slash. */
  prefix: string;
}

export interface Head {
  commit: string;
  /** Null when HEAD is detached. */
  branch: string | null;
  prefix: string;
}

/** A folder that the enclosing repository ignores is no part of it, so it has none. */
export async function findRepository(folder: string): Promise<Repository | null> {
  const exit = await userGit(folder).attempt(["rev-parse", "--is-inside-work-tree", "--show-cdup", "--git-common-dir"]);
  if (exit.code !== 0) {
    if (/not a git repository|invalid gitfile|cannot change to/.test(exit.stderr)) return null;
    throw new PawlError(
      "repository-unreadable",
      `git cannot read the repository at ${folder}: ${exit.stderr.trim()}`,
      "Make `git status` work there, then run the command again.",
    );
  }
  const [, upward, commonDir] = /^true\n(.*)\n([\s\S]*)\n$/.exec(exit.stdout.toString()) ?? [];
  if (upward === undefined || commonDir === undefined) return null;
  const real = realpathSync.native(folder);
  const top = resolve(real, upward);
  const inner = relative(top, real);
  if (inner !== "" && (await userGit(top).lineOrNull(["check-ignore", "-q", `./${inner}`])) !== null) return null;
  return { top, commonDir: resolve(real, commonDir), prefix: inner === "" ? "" : `${inner}/` };
}

/** Null before the first commit. */
export async function readHead({ top, prefix }: Repository): Promise<Head | null> {
  const git = userGit(top);
  const [commit, ref] = await Promise.all([
    git.lineOrNull(["rev-parse", "-q", "--verify", "HEAD^{commit}"]),
    git.lineOrNull(["symbolic-ref", "-q", "HEAD"]),
  ]);
  return commit === null ? null : { commit, branch: ref?.replace(/^refs\/heads\//, "") ?? null, prefix };
}

/** What the user's index holds below a folder. `paths` includes the submodules. */
export async function readTracked(folder: string): Promise<{ paths: RawPath[]; submodules: RawPath[] }> {
  const records = await userGit(folder).records(["ls-files", "--stage", "-z"]);
  const pathOf = (record: string): RawPath => record.slice(record.indexOf("\t") + 1);
  return {
    paths: records.map(pathOf),
    submodules: records.filter((record) => record.startsWith("160000")).map(pathOf),
  };
}
