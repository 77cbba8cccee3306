import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { hasCode, lstatOrNull } from "./disk.ts";
import { APPLY_DRAFT } from "./find-source.ts";
import { MODE, type Version } from "./merge.ts";
import { ancestorsOf, childOf, onDisk, parentOf, type RawPath } from "./raw-path.ts";
import { entriesOf } from "./walk.ts";

/** What the user has at a path. */
export type Occupant =
  | { kind: "version"; version: Version }
  | { kind: "folder" | "special" }
  /** A file or link stands where the path needs a folder. */
  | { kind: "blocked"; by: RawPath };

export function occupantOf(root: string, path: RawPath): Occupant {
  for (const folder of ancestorsOf(path)) {
    const stats = lstatOrNull(onDisk(root, folder));
    if (stats === null) return { kind: "version", version: null };
    if (!stats.isDirectory()) return { kind: "blocked", by: folder };
  }
  const file = onDisk(root, path);
  const stats = lstatOrNull(file);
  if (stats === null) return { kind: "version", version: null };
  if (stats.isSymbolicLink()) {
    return { kind: "version", version: { mode: MODE.link, content: readlinkSync(file, "buffer") } };
  }
  if (!stats.isFile()) return { kind: stats.isDirectory() ? "folder" : "special" };
  const mode = stats.mode & 0o100 ? MODE.executable : MODE.plain;
  return { kind: "version", version: { mode, content: readFileSync(file) } };
}

/** Throws unless the folder in which a change to this path starts can be written. */
export function checkWritable(root: string, path: RawPath): void {
  let nearest: RawPath = "";
  for (const folder of ancestorsOf(path)) {
    if (!lstatOrNull(onDisk(root, folder))?.isDirectory()) break;
    nearest = folder;
  }
  accessSync(onDisk(root, nearest), constants.W_OK);
}

export function deleteWorkingFile(root: string, path: RawPath): void {
  rmSync(onDisk(root, path), { force: true });
  try {
    for (const folder of ancestorsOf(path).reverse()) rmdirSync(onDisk(root, folder));
  } catch (error) {
    if (!hasCode(error, "ENOTEMPTY", "EEXIST", "EACCES", "EPERM", "EBUSY")) throw error;
  }
}

/** The file is replaced in one rename. The draft has a fixed name, so the next attempt clears one that a kill left. */
export function writeWorkingFile(root: string, path: RawPath, { mode, content }: NonNullable<Version>): void {
  const file = onDisk(root, path);
  const draft = onDisk(root, childOf(parentOf(path), APPLY_DRAFT));
  const existing = lstatOrNull(file);
  if (existing?.isDirectory()) removeEmptyFolders(root, path);
  mkdirSync(onDisk(root, parentOf(path)), { recursive: true });
  rmSync(draft, { force: true });
  if (mode === MODE.link) {
    symlinkSync(content, draft);
  } else {
    const executable = mode === MODE.executable;
    writeFileSync(draft, content, { flag: "wx", mode: executable ? 0o777 : 0o666, flush: true });
    if (existing?.isFile()) chmodSync(draft, withExecutable(existing.mode & 0o777, executable));
  }
  renameSync(draft, file);
}

function withExecutable(permissions: number, executable: boolean): number {
  if (executable === ((permissions & 0o100) !== 0)) return permissions;
  return executable ? permissions | ((permissions & 0o444) >> 2) : permissions & ~0o111;
}

function removeEmptyFolders(root: string, folder: RawPath): void {
  for (const { path, kind } of entriesOf({ root, kind: "workspace" }, folder)) {
    if (kind === "folder") removeEmptyFolders(root, path);
  }
  rmdirSync(onDisk(root, folder));
}
