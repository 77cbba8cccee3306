import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { JOB_DIR, OPEN_DIR, RECORDS_DIR } from "../base/layout.ts";
import { lstatOrNull, removeTree } from "./disk.ts";
import { copyIndex, RUN_REF, writeGitDir } from "./git-dir.ts";
import { PAWL_IDENTITY } from "./git-settings.ts";
import type { Tree } from "./objects.ts";

const NOT_SOURCE = `/${JOB_DIR}\n/${OPEN_DIR}\n/${RECORDS_DIR}\nnode_modules\n__pycache__\n`;

const KEPT_FOLDERS = ["", "info", "objects", "objects/info", "refs", "refs/heads"];

interface Start {
  tree: Tree;
  index: string;
  ignoreRules: string;
}

/**
 * Gives a checkout a new `.git` for the agent's own `git status` and `git diff`. It also ends git's search for a
 * repository before it reaches the user's. Pawl never reads it.
 */
export function writeThrowawayGit(directory: string, alternates: string[], start?: Start): void {
  const gitDir = join(directory, ".git");
  clear(gitDir);
  writeGitDir(gitDir, { bare: false, alternates });
  appendFileSync(join(gitDir, "config"), `[user]\nname = ${PAWL_IDENTITY.name}\nemail = ${PAWL_IDENTITY.email}\n`);
  writeFileSync(join(gitDir, "info/exclude"), (start?.ignoreRules ?? "") + NOT_SOURCE);
  if (start === undefined) return;
  copyIndex(start.index, join(gitDir, "index"));
  writeFileSync(join(gitDir, RUN_REF), `${writeCommit(gitDir, start.tree)}\n`);
}

/** Removing a folder costs far more than removing a file, so those that are needed again stay. */
function clear(gitDir: string, path = ""): void {
  const stats = lstatOrNull(join(gitDir, path));
  const stays = KEPT_FOLDERS.includes(path) && stats?.isDirectory() && (stats.mode & 0o700) === 0o700;
  const names = stays ? readdirSync(join(gitDir, path)) : undefined;
  if (!names || names.some((name) => name.includes("\uFFFD"))) removeTree(join(gitDir, path));
  else for (const name of names) clear(gitDir, path ? `${path}/${name}` : name);
}

/** By hand, because `commit-tree` would mean running git in a directory that a job can write. */
function writeCommit(gitDir: string, tree: Tree): string {
  const author = `${PAWL_IDENTITY.name} <${PAWL_IDENTITY.email}> ${Math.floor(Date.now() / 1000)} +0000`;
  const body = `tree ${tree}\nauthor ${author}\ncommitter ${author}\n\nThe source at the start of this job\n`;
  const object = `commit ${body.length}\0${body}`;
  const oid = createHash("sha1").update(object).digest("hex");
  const folder = join(gitDir, "objects", oid.slice(0, 2));
  mkdirSync(folder);
  writeFileSync(join(folder, oid.slice(2)), deflateSync(object));
  return oid;
}
