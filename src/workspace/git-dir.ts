import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasCode, lstatOrNull, removeTree } from "./disk.ts";

/** Outranks every .gitattributes file, so bytes go in and out unchanged. */
const RAW_BYTES = "* -text -filter -ident !eol !working-tree-encoding !diff\n";

export const RUN_REF = "refs/heads/run";

interface GitDirOptions {
  bare: boolean;
  /** Object folders to borrow from. */
  alternates: string[];
}

/** What `git init` would make, without a process or the user's templates. */
export function writeGitDir(gitDir: string, { bare, alternates }: GitDirOptions): void {
  for (const folder of ["refs/heads", "info"]) mkdirSync(join(gitDir, folder), { recursive: true });
  writeAlternates(join(gitDir, "objects"), alternates, bare);
  const files = {
    HEAD: `ref: ${RUN_REF}\n`,
    config: `[core]\nrepositoryformatversion = 0\nbare = ${bare}\n[gc]\nauto = 0\n`,
    "info/attributes": RAW_BYTES,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(gitDir, name), content, { flush: bare });
}

export function writeAlternates(objects: string, alternates: string[], flush = false): void {
  mkdirSync(join(objects, "info"), { recursive: true });
  // Git reads C-style quoting here, which JSON matches for quotes, backslashes and line breaks.
  const lines = alternates.map((path) => `${JSON.stringify(path)}\n`);
  writeFileSync(join(objects, "info/alternates"), lines.join(""), { flush });
}

/** The store appears whole or not at all, also when two runs make it at once. */
export function ensureStore(gitDir: string, alternates: string[]): void {
  if (existsSync(gitDir)) return;
  mkdirSync(dirname(gitDir), { recursive: true, mode: 0o700 });
  const draft = `${gitDir}.${randomUUID()}`;
  writeGitDir(draft, { bare: true, alternates });
  try {
    renameSync(draft, gitDir);
  } catch (error) {
    removeTree(draft);
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  }
}

/** Git rereads files that are as new as the index, so a copy must not look newer. A missing index is an empty one. */
export function copyIndex(from: string, to: string): void {
  const stats = lstatOrNull(from);
  if (stats === null) return;
  copyFileSync(from, to);
  const second = Math.floor(stats.mtimeMs / 1000);
  utimesSync(to, second, second);
}
