import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { badInput, messageOf, PawlError } from "../../base/pawl-error.ts";
import { DEFINES_SPEC, SPEC_FILE } from "../../checks/folders/kiro.ts";
import { PHASE, STATE_FILE } from "../../checks/folders/record-documents.ts";

export interface Folder {
  /** From the folder that was searched. */
  path: string;
  kind: "aidlc" | "kiro";
}

const MOST_FOLDERS = 200_000;
/** `.pawl` holds copies of open runs' documents. */
const NEVER_ENTERED = new Set([".git", "node_modules", ".pawl", ".venv"]);

function listed(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw new PawlError(
      "unreadable-folder",
      messageOf(error),
      "Make it readable, or name a folder that leaves it out.",
    );
  }
}

function entriesOf(root: string, path: string): { folders: string[]; files: string[] } {
  const entries = listed(join(root, path)).filter(({ name }) => !NEVER_ENTERED.has(name));
  const names = (isFolder: boolean): string[] =>
    entries.flatMap((entry) => (entry.isDirectory() === isFolder ? entry.name : [])).sort();
  return { folders: names(true), files: names(false) };
}

/** Breadth first. A link is listed as a file and never entered. */
function walk(root: string, enter: (path: string, entries: ReturnType<typeof entriesOf>) => boolean): void {
  const queue = ["."];
  for (const path of queue) {
    const entries = entriesOf(root, path);
    if (enter(path, entries)) for (const name of entries.folders) queue.push(join(path, name));
    if (queue.length > MOST_FOLDERS)
      throw badInput("too-many-folders", `${root} holds more than ${MOST_FOLDERS} folders.`, "Name one inside it.");
  }
}

export function filesBelow(root: string): string[] {
  const found: string[][] = [];
  walk(root, (path, { files }) => found.push(files.map((name) => join(path, name))) > 0);
  return found.flat();
}

/** Folders are known by what they hold, so a renamed or copied one is found too. */
export function findFolders(root: string): Folder[] {
  const found: Folder[] = [];
  walk(root, (path, { folders, files }) => {
    const has = (pattern: RegExp): boolean => files.some((name) => pattern.test(name));
    const isNamed = has(STATE_FILE) || /\/aidlc-docs$|\/intents\/[^/]+$/i.test(join(root, path));
    const phases = folders.filter((name) => PHASE.test(name));
    // Many a project has an "operations" folder of its own.
    const isRecord = isNamed ? phases.some((name) => !/^op/i.test(name)) : path === "." && phases.includes("inception");
    // A project's root may have a design.md of its own.
    const isPlaced =
      (path === "." && folders.length === 0) ||
      /\/\.kiro\/specs\//i.test(join(root, path)) ||
      files.includes(".config.kiro");
    if (isRecord) found.push({ path, kind: "aidlc" });
    else if (isPlaced ? has(SPEC_FILE) : has(DEFINES_SPEC) && has(/^tasks\.md$/i)) found.push({ path, kind: "kiro" });
    return !isRecord;
  });
  return found;
}
