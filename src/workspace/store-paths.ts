import { join, resolve } from "node:path";

export interface Places {
  workspace: string;
  /** Pawl's folder for this workspace, shared by its runs. */
  projectDir: string;
  runDir: string;
}

export interface StorePaths {
  workspace: string;
  /** Snapshots. Every run of the workspace borrows from it. */
  projectStore: string;
  snapshotIndex: string;
  spares: string;
  /** What this run's jobs made. */
  runStore: string;
  /** The ignore rules that reach the workspace from outside it. */
  excludes: string;
  checkouts: string;
  /** What Pawl knows about each checkout, out of its job's reach. */
  checkoutStates: string;
  journals: string;
  scratch: string;
}

export function sparesOf(projectDir: string): string {
  return resolve(projectDir, "spares");
}

export function storePaths({ workspace, projectDir, runDir }: Places): StorePaths {
  const projectStore = resolve(projectDir, "source.git");
  const runStore = resolve(runDir, "source.git");
  const inRunStore = (name: string): string => join(runStore, "pawl", name);
  return {
    workspace: resolve(workspace),
    projectStore,
    snapshotIndex: join(projectStore, "snapshot-index"),
    spares: sparesOf(projectDir),
    runStore,
    excludes: inRunStore("excludes"),
    checkouts: resolve(runDir, "checkouts"),
    checkoutStates: inRunStore("checkouts"),
    journals: inRunStore("journals"),
    scratch: inRunStore("scratch"),
  };
}
