import { isUtf8 } from "node:buffer";
import { lstatSync, mkdirSync, readFileSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PawlError } from "../base/pawl-error.ts";

// An agent, or whoever wrote a cloned project, decides what lies in these folders. No link there is followed.

const MOST_DOCUMENT_BYTES = 1024 * 1024;

/** What is at the path, or the first thing on the way to it that is not a real folder. */
function lookUp(root: string, path: string): { stats?: Stats; at: string } {
  let at = "";
  let stats: Stats | undefined;
  for (const name of path.split("/")) {
    at = at ? `${at}/${name}` : name;
    stats = lstatSync(join(root, at), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) break;
  }
  return { stats, at };
}

export function isRealFolder(root: string, path: string): boolean {
  const { stats, at } = lookUp(root, path);
  return at === path && stats?.isDirectory() === true;
}

/** A UTF-8 file's bytes, or nothing if it is absent. */
export function readDocument(root: string, path: string): Buffer | undefined {
  const { stats, at } = lookUp(root, path);
  if (!stats) return undefined;
  const refuse = (fault: string, fix: string): PawlError => new PawlError("bad-file", `${at} ${fault}.`, fix);
  if (at !== path || !stats.isFile()) throw refuse("is a link or not a plain file", "Replace it with the real thing.");
  if (stats.size > MOST_DOCUMENT_BYTES) throw refuse("is larger than 1 MiB", "Shorten it.");
  const bytes = readFileSync(join(root, path));
  if (!isUtf8(bytes) || bytes.includes(0)) throw refuse("is not UTF-8 text", "Save it as UTF-8.");
  return bytes;
}

export function makeRealFolder(root: string, path: string): void {
  const { stats, at } = lookUp(root, path);
  if (stats && !stats.isDirectory()) {
    throw new PawlError("bad-file", `${at} is a link or a file, and Pawl needs a folder there.`, "Move it aside.");
  }
  mkdirSync(join(root, path), { recursive: true });
}

export function writeDocument(root: string, path: string, content: string | Uint8Array): void {
  makeRealFolder(root, dirname(path));
  rmSync(join(root, path), { force: true, recursive: true });
  writeFileSync(join(root, path), content, { flag: "wx" });
}
