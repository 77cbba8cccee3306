import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join, normalize } from "node:path";
import { JOB_DIR } from "../base/layout.ts";
import { PawlError } from "../base/pawl-error.ts";
import { addToIndex, inspectFiles, removeFromIndex, touchedFiles } from "./check-in.ts";
import type { CheckoutState } from "./checkout-state.ts";
import { lstatOrNull, readOrNull, removeTree, withScratch, writeWhole } from "./disk.ts";
import { findSource } from "./find-source.ts";
import type { Git } from "./git.ts";
import { copyIndex } from "./git-dir.ts";
import { JOB_LIMITS } from "./limits.ts";
import type { Listing } from "./listing.ts";
import type { Tree } from "./objects.ts";
import { onDisk, rawPath, shownPath } from "./raw-path.ts";
import { removeStrays, restore } from "./restore.ts";
import { isSecret } from "./secrets.ts";
import { claimSpare } from "./spares.ts";
import type { StorePaths } from "./store-paths.ts";
import { writeThrowawayGit } from "./throwaway-git.ts";
import { entriesOf, type Place, unlockFolder } from "./walk.ts";

export interface CheckoutSource {
  readonly paths: StorePaths;
  readonly git: Git;
  listing(tree: Tree): Promise<Listing>;
}

/** A directory in which jobs work. Nothing in it is trusted. No job may write to it during a reset or a capture. */
export class Checkout {
  readonly directory: string;
  /** What a sandboxed `git` in the checkout must be able to read. */
  readonly readable: string[];
  /** Secret files that the job wrote and the last capture left out. */
  withheld: string[] = [];
  readonly #source: CheckoutSource;
  readonly #state: CheckoutState;
  readonly #place: Place;
  /** The tree that the last capture found wholly untouched. No job has run here since. */
  #untouched?: Tree;

  constructor(source: CheckoutSource, state: CheckoutState) {
    this.directory = state.directory;
    this.readable = [source.paths.runStore, source.paths.projectStore].map((store) => join(store, "objects"));
    this.#source = source;
    this.#state = state;
    this.#place = { root: state.directory, kind: "checkout" };
    this.#makeFolders();
  }

  /** Whether it has held a tree before, so that a reset writes only what differs. */
  get isFilled(): boolean {
    return existsSync(this.#state.index);
  }

  /** Makes the directory and JOB_DIR exist. Safe while a reset runs. */
  async ensure(): Promise<void> {
    this.#makeFolders();
  }

  /** Leaves exactly the tree, an empty JOB_DIR and whatever is at `keep`. The directory and JOB_DIR keep their inodes. */
  async reset(tree: Tree, options: { keep?: string[] } = {}): Promise<void> {
    const { git, paths } = this.#source;
    const { index, base, folder } = this.#state;
    const listing = await this.#source.listing(tree);
    this.#makeFolders();
    mkdirSync(folder, { recursive: true });
    rmSync(base, { force: true });
    for (const { path } of entriesOf(this.#place, JOB_DIR)) removeTree(onDisk(this.directory, path), this.directory);
    if (!existsSync(index)) await this.#adoptSpare(tree, listing);
    const keep = (options.keep ?? []).map((path) => rawPath(normalize(path).replace(/\/$/, "")));
    const target = { tree, listing, keep: [...keep, JOB_DIR, ".git"] };
    const isUntouched = this.#untouched === tree;
    this.#untouched = undefined;
    if (isUntouched) removeStrays(this.directory, target);
    else await restore(git, this.#state, target);
    const ignoreRules = readOrNull(paths.excludes)?.toString() ?? "";
    writeThrowawayGit(this.directory, this.readable, { tree, index, ignoreRules });
    writeWhole(base, tree);
  }

  /** The source as the job left it. */
  async capture(): Promise<Tree> {
    const { git, paths } = this.#source;
    const base = this.#base();
    const tracked = await this.#source.listing(base);
    const found = await findSource({ git, place: this.#place, tracked, excludes: paths.excludes, limits: JOB_LIMITS });
    return withScratch(paths.scratch, async (scratch) => {
      const index = join(scratch, "index");
      copyIndex(this.#state.index, index);
      const indexed = git.withWorkTree(this.directory).withIndex(index);
      // First, so that git never looks at what has taken a deleted file's place.
      await removeFromIndex(indexed, found.missing);
      const written = [...(await touchedFiles(indexed)), ...found.untracked].sort();
      inspectFiles(this.#place, written, JOB_LIMITS);
      const secrets = new Set(written.filter((path) => isSecret(this.directory, path, true)));
      this.withheld = [...secrets].map(shownPath);
      const source = written.filter((path) => !secrets.has(path));
      this.#untouched = found.missing.length + written.length === 0 ? base : undefined;
      if (found.missing.length === 0 && source.length === 0) return base;
      await addToIndex(indexed, source);
      return indexed.line(["write-tree"]);
    });
  }

  #base(): Tree {
    const base = readOrNull(this.#state.base)?.toString();
    if (base && existsSync(this.#state.index) && lstatOrNull(this.directory)?.isDirectory()) return base;
    throw new PawlError(
      "checkout-not-ready",
      `The checkout at ${this.directory} was removed or never finished.`,
      "Run `pawl resume` to start the job again.",
    );
  }

  #makeFolders(): void {
    if (makeFolder(this.directory)) {
      // Otherwise a lost checkout would be captured as a job that deleted every file.
      rmSync(this.#state.base, { force: true });
      writeThrowawayGit(this.directory, this.readable);
    }
    makeFolder(join(this.directory, JOB_DIR));
  }

  /** The spare is reset where no job can see it, and only then moved in. */
  async #adoptSpare(tree: Tree, listing: Listing): Promise<void> {
    const { git, paths } = this.#source;
    const spare = this.directory.startsWith(`${paths.checkouts}/`) && claimSpare(paths.spares, this.#state.folder);
    if (!spare) return;
    await restore(git, spare, { tree, listing, keep: [] });
    for (const { path } of entriesOf({ root: spare.directory, kind: "checkout" }, "")) {
      const destination = onDisk(this.directory, path);
      if (lstatOrNull(destination) === null) renameSync(onDisk(spare.directory, path), destination);
    }
    renameSync(spare.index, this.#state.index);
    removeTree(spare.folder);
  }
}

/** Returns whether the folder is new. Anything else in its place goes. */
function makeFolder(path: string): boolean {
  if (lstatOrNull(path)?.isDirectory()) {
    unlockFolder(path);
    return false;
  }
  rmSync(path, { force: true });
  mkdirSync(path, { recursive: true });
  return true;
}
