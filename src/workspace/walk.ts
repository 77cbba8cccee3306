import { chmodSync, type Dirent, lstatSync, readdirSync } from "node:fs";
import { hasCode } from "./disk.ts";
import { childOf, onDisk, type RawPath } from "./raw-path.ts";

export interface Entry {
  path: RawPath;
  /** A symbolic link is a file: it is never followed. */
  kind: "file" | "folder" | "special";
}

/** Pawl may mend a checkout. It only looks at a workspace. */
export interface Place {
  root: string;
  kind: "checkout" | "workspace";
}

export function unlockFolder(path: string | Buffer): void {
  const { mode } = lstatSync(path);
  if ((mode & 0o700) !== 0o700) chmodSync(path, mode | 0o700);
}

/** Synchronous, since a promise for each folder takes several times as long. */
export function entriesOf(place: Place, folder: RawPath): Entry[] {
  const path = onDisk(place.root, folder);
  if (place.kind === "checkout") unlockFolder(path);
  try {
    const entries = readdirSync(path, { withFileTypes: true, encoding: "latin1" });
    return entries.map((entry) => ({ path: childOf(folder, entry.name), kind: kindOf(entry) }));
  } catch (error) {
    // Like git, pass over a user's folder that is locked or has just gone.
    if (place.kind === "workspace" && folder !== "" && hasCode(error, "EACCES", "ENOENT", "ENOTDIR")) return [];
    throw error;
  }
}

function kindOf(entry: Dirent): Entry["kind"] {
  if (entry.isFile() || entry.isSymbolicLink()) return "file";
  return entry.isDirectory() ? "folder" : "special";
}
