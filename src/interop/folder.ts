import { readFileSync, readlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { isRealFolder } from "../runs/plain-files.ts";
import { lstatOrNull, withScratch } from "../workspace/disk.ts";
import { SNAPSHOT_LIMITS } from "../workspace/limits.ts";
import { ancestorsOf, onDisk, type RawPath, rawPath, shownPath } from "../workspace/raw-path.ts";
import { findRepository, readTracked } from "../workspace/repository.ts";
import { SourceStore } from "../workspace/store.ts";
import { entriesOf } from "../workspace/walk.ts";
import { type Subject, subjectOf } from "./statement.ts";

// Reads the folder that evidence is compared with. Nothing there is written or run, and no link is followed.

export interface Inventory {
  /** Source as a run would see it, the run's record, and secret files that are checked in. */
  files: string[];
  /** Secret files that are this machine's own. */
  secrets: string[];
  nested: string[];
}

export function subjectAt(root: string, path: RawPath): Subject | undefined {
  if (!ancestorsOf(path).every((folder) => lstatOrNull(onDisk(root, folder))?.isDirectory())) return undefined;
  const file = onDisk(root, path);
  const stats = lstatOrNull(file);
  if (stats?.isSymbolicLink()) return subjectOf(path, "link", readlinkSync(file, "buffer"));
  if (!stats?.isFile() || stats.size > SNAPSHOT_LIMITS.fileBytes) return undefined;
  return subjectOf(path, stats.mode & 0o100 ? "executable" : undefined, readFileSync(file));
}

export function inventoryOf(root: string, record: string): Promise<Inventory> {
  return withScratch(tmpdir(), async (scratch) => {
    const store = await SourceStore.open({ workspace: root, projectDir: scratch, runDir: `${scratch}/run` });
    const source: string[] = [];
    // Withholding every file lists them by a snapshot's own rules, and copies none.
    const { withheld, nested } = await store.snapshot((path) => source.push(path) > 0);
    const tracked = (await findRepository(root)) ? (await readTracked(root)).paths.map(shownPath) : [];
    const [isSource, isTracked] = [new Set(source), new Set(tracked)];
    const secrets = withheld.filter((path) => !isSource.has(path));
    const recorded = isRealFolder(root, record) ? filesUnder(root, rawPath(record)) : [];
    return {
      files: [...source, ...recorded, ...secrets.filter((path) => isTracked.has(path))],
      secrets: secrets.filter((path) => !isTracked.has(path)),
      nested,
    };
  });
}

function filesUnder(root: string, folder: RawPath): string[] {
  return entriesOf({ root, kind: "workspace" }, folder).flatMap(({ path, kind }) =>
    kind === "folder" ? filesUnder(root, path) : [shownPath(path)],
  );
}
