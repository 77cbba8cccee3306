import { mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { badInput } from "../base/pawl-error.ts";
import { addToIndex } from "./check-in.ts";
import { Checkout, type CheckoutSource } from "./checkout.ts";
import { placeCheckout, retireCheckouts } from "./checkout-state.ts";
import { withScratch } from "./disk.ts";
import { type Git, splitRecords } from "./git.ts";
import { ensureStore } from "./git-dir.ts";
import { storeGit } from "./git-settings.ts";
import { Listing } from "./listing.ts";
import { type Change, countChanges, DIFF_TREE, listTree, readBlobs, type Tree } from "./objects.ts";
import { isSourcePath, rawPath, shownPath } from "./raw-path.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";
import { type Places, type StorePaths, storePaths } from "./store-paths.ts";

export type { Change, Snapshot, Tree };

/** One run's source, as trees in git directories of Pawl's own. */
export class SourceStore implements CheckoutSource {
  readonly paths: StorePaths;
  readonly git: Git;
  #lastListing: { tree: Tree; listing: Listing } | null = null;

  #lastChanges?: { range: string; changes: Change[] };
  #lastNames: { tree: Tree; names: Buffer }[] = [];

  private constructor(paths: StorePaths) {
    this.paths = paths;
    this.git = storeGit(paths.runStore);
  }

  /** Starts no process, and works when the workspace has gone: a run's trees do not depend on it. */
  static async open(places: Places): Promise<SourceStore> {
    const paths = storePaths(places);
    ensureStore(paths.projectStore, []);
    mkdirSync(places.runDir, { recursive: true, mode: 0o700 });
    // Relative, so that Pawl's home can be moved.
    const runObjects = join(realpathSync(places.runDir), relative(places.runDir, paths.runStore), "objects");
    ensureStore(paths.runStore, [relative(runObjects, join(realpathSync(paths.projectStore), "objects"))]);
    return new SourceStore(paths);
  }

  /** The workspace as it is now, without secret files and those that `withhold` names. */
  async snapshot(withhold?: (path: string) => boolean): Promise<Snapshot> {
    const { workspace } = this.paths;
    if (!statSync(workspace, { throwIfNoEntry: false })?.isDirectory()) {
      throw badInput("workspace-missing", `${workspace} is not a folder.`, "Name an existing one with --workspace.");
    }
    return takeSnapshot(this.paths, withhold);
  }

  async files(tree: Tree): Promise<string[]> {
    return splitRecords(await this.#namesIn(tree)).map(shownPath);
  }

  /** Paths that name no file are absent. A symbolic link reads as its target's name. */
  async read(tree: Tree, paths: string[]): Promise<Map<string, Buffer>> {
    const names = new Map(paths.filter(isSourcePath).map((path) => [path, `${tree}:${path}`]));
    const multiline = [...names.keys()].filter((path) => /[\r\n]/.test(path));
    if (multiline.length > 0) {
      const oids = new Map((await listTree(this.git, tree)).map(({ path, oid }) => [path, oid]));
      for (const path of multiline) names.set(path, oids.get(path) ?? tree);
    }
    const blobs = await readBlobs(this.git, [...names.values()]);
    const files = new Map<string, Buffer>();
    for (const [path, name] of names) {
      const content = blobs.get(name);
      if (content !== undefined) files.set(path, content);
    }
    return files;
  }

  async changes(from: Tree, to: Tree): Promise<Change[]> {
    if (from === to) return [];
    const range = `${from} ${to}`;
    if (this.#lastChanges?.range !== range) {
      const changes = await countChanges(this.git, from, to);
      this.#lastChanges = { range, changes };
    }
    return [...this.#lastChanges.changes];
  }

  async diff(from: Tree, to: Tree): Promise<string> {
    return (await this.git.run([...DIFF_TREE, "--patch", "--no-color", from, to])).toString();
  }

  /** The tree with these files added or replaced, as plain files. */
  async withFiles(tree: Tree, files: Map<string, Uint8Array>): Promise<Tree> {
    if (files.size === 0) return tree;
    return withScratch(this.paths.scratch, async (scratch) => {
      const root = join(scratch, "files");
      for (const [path, content] of files) {
        if (!isSourcePath(path)) throw new Error(`A tree cannot hold the path ${JSON.stringify(path)}.`);
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), content);
      }
      const git = this.git.withWorkTree(root).withIndex(join(scratch, "index"));
      await git.run(["read-tree", tree]);
      await addToIndex(git, [...files.keys()].map(rawPath));
      return git.line(["write-tree"]);
    });
  }

  /** The same name and directory give the same checkout, in this process or a later one. */
  checkout(name: string, directory?: string): Checkout {
    return new Checkout(this, placeCheckout(this.paths, name, directory));
  }

  /** Call it once no process is left in them. */
  async removeCheckouts(): Promise<void> {
    retireCheckouts(this.paths);
  }

  /** The last one is kept: a reset and the capture after it ask for the same tree. */
  async listing(tree: Tree): Promise<Listing> {
    if (this.#lastListing?.tree === tree) return this.#lastListing.listing;
    this.#lastListing = null;
    const listing = new Listing(await this.#namesIn(tree));
    this.#lastListing = { tree, listing };
    return listing;
  }

  /** Checks go back and forth between the source as it was and as it is. */
  async #namesIn(tree: Tree): Promise<Buffer> {
    const known = this.#lastNames.find((one) => one.tree === tree);
    if (known) return known.names;
    const names = await this.git.run(["ls-tree", "-r", "-z", "--name-only", tree]);
    this.#lastNames = [{ tree, names }, ...this.#lastNames.slice(0, 2)];
    return names;
  }
}
