import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { digestOf } from "../base/digest.ts";
import { badInput } from "../base/pawl-error.ts";
import { LEDGER_FILE, Ledger } from "../ledger/ledger.ts";

/** Pawl's private folder. Nothing is created until something must be stored. */
export class Home {
  readonly directory: string;
  #ledger?: Ledger;

  constructor(directory?: string) {
    this.directory = realPath(resolve(directory || process.env.PAWL_HOME || join(homedir(), ".pawl")));
  }

  get ledger(): Ledger {
    this.#ledger ??= new Ledger(this.directory);
    return this.#ledger;
  }

  /** Creates the folder with its private mode, before anything else is put there. */
  ensure(): Ledger {
    return this.ledger;
  }

  existingLedger(): Ledger {
    if (!this.isEmpty) return this.ledger;
    throw badInput("no-ledger", `There is no ledger in ${this.directory}.`, "Check PAWL_HOME, or start a run first.");
  }

  get isEmpty(): boolean {
    return !existsSync(join(this.directory, LEDGER_FILE));
  }

  runDir(run: string): string {
    return join(this.directory, "runs", run);
  }

  /** What the runs of one workspace share. */
  projectDir(workspace: string): string {
    return join(this.directory, "projects", digestOf(workspace).slice(0, 16));
  }

  cacheDir(workspace: string): string {
    return join(this.projectDir(workspace), "cache");
  }

  /** A home inside the workspace would put the key into snapshots; the reverse would let jobs near the ledger. */
  requireApartFrom(workspace: string): void {
    if (!contains(workspace, this.directory) && !contains(this.directory, workspace)) return;
    throw badInput(
      "home-in-workspace",
      `The workspace (${workspace}) and Pawl's home (${this.directory}) must not contain one another.`,
      "Run Pawl in the project's own folder, or set PAWL_HOME to a folder outside it.",
    );
  }

  close(): void {
    this.#ledger?.close();
    this.#ledger = undefined;
  }
}

export function workspaceAt(path = "."): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw badInput("no-workspace", `${resolve(path)} is not a folder.`, "Create it, or give another as --workspace.");
}

export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Resolves links in a path whose end may not exist yet. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
