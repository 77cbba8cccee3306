import { existsSync, readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { digestOf } from "../base/digest.ts";
import { PawlError } from "../base/pawl-error.ts";
import { lstatOrNull, readOrNull, removeTree, writeWhole } from "./disk.ts";
import { ancestorsOf, isWithin } from "./raw-path.ts";
import { offerSpare } from "./spares.ts";
import type { StorePaths } from "./store-paths.ts";

/** Where a checkout is, and where Pawl keeps what it knows about it. */
export interface CheckoutState {
  directory: string;
  folder: string;
  /** Describes the files as Pawl last wrote them. */
  index: string;
  /** Names the tree of the last reset that finished. */
  base: string;
}

export function placeCheckout(paths: StorePaths, name: string, chosen: string | undefined): CheckoutState {
  const directory = resolve(chosen ?? join(paths.checkouts, encodeURIComponent(name).replaceAll(".", "%2E") || "%"));
  if (isWithin(resolve(paths.workspace), directory)) throw new Error("A checkout cannot hold the workspace.");
  const link = linkOnTheWay(paths, directory);
  if (link !== undefined) {
    throw new PawlError(
      "checkout-behind-link",
      `${link} is a symbolic link, so a checkout below it would lie outside the workspace.`,
      "Replace the link by a folder, then run the command again.",
    );
  }
  const state = stateOf(paths, directory);
  // Noted before it exists, so that no kill leaves a checkout that Pawl has forgotten.
  const note = join(state.folder, "directory");
  if (!existsSync(note)) writeWhole(note, directory);
  return state;
}

export function retireCheckouts(paths: StorePaths): void {
  for (const key of existsSync(paths.checkoutStates) ? readdirSync(paths.checkoutStates) : []) {
    const directory = readOrNull(join(paths.checkoutStates, key, "directory"))?.toString();
    if (!directory || linkOnTheWay(paths, directory) !== undefined) continue;
    if (isWithin(directory, paths.checkouts)) offerSpare(paths.spares, stateOf(paths, directory));
    removeTree(directory);
  }
  removeTree(paths.checkouts);
  removeTree(paths.checkoutStates);
}

function stateOf(paths: StorePaths, directory: string): CheckoutState {
  const folder = join(paths.checkoutStates, digestOf(directory).slice(0, 16));
  return { directory, folder, index: join(folder, "index"), base: join(folder, "base") };
}

/** A cloned project decides what `.pawl` is. */
function linkOnTheWay({ workspace }: StorePaths, directory: string): string | undefined {
  if (!isWithin(directory, workspace)) return undefined;
  const folders = ancestorsOf(relative(workspace, directory)).map((folder) => join(workspace, folder));
  return folders.find((folder) => lstatOrNull(folder)?.isSymbolicLink());
}
