import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { hasCode, lstatOrNull, removeTree } from "./disk.ts";
import { sparesOf } from "./store-paths.ts";
import { unlockFolder } from "./walk.ts";

/** A rename into a slot fails while it is taken, which bounds the pool without a lock. */
const SLOTS = ["1", "2", "3"];

/** A finished run's checkout and the index that describes it. Resetting one is far cheaper than writing every file. */
export interface Spare {
  folder: string;
  directory: string;
  index: string;
}

/** Moves a checkout into the pool if there is room. `checkout.folder` is the caller's to remove afterwards. */
export function offerSpare(pool: string, checkout: Spare): void {
  if (!existsSync(checkout.index) || !lstatOrNull(checkout.directory)?.isDirectory()) return;
  const spare = spareIn(checkout.folder);
  removeTree(spare.folder);
  mkdirSync(spare.folder);
  unlockFolder(checkout.directory);
  renameSync(checkout.directory, spare.directory);
  renameSync(checkout.index, spare.index);
  mkdirSync(pool, { recursive: true });
  SLOTS.some((slot) => tryRename(spare.folder, join(pool, slot)));
}

/** Moves a spare from the pool into `folder`. It still holds another run's files. */
export function claimSpare(pool: string, folder: string): Spare | null {
  const spare = spareIn(folder);
  removeTree(spare.folder);
  const claimed = SLOTS.some((slot) => tryRename(join(pool, slot), spare.folder));
  return claimed && existsSync(spare.directory) ? spare : null;
}

export async function removeSpareCheckouts(projectDir: string): Promise<void> {
  removeTree(sparesOf(projectDir));
}

function spareIn(parent: string): Spare {
  const folder = join(parent, "spare");
  return { folder, directory: join(folder, "files"), index: join(folder, "index") };
}

function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTEMPTY", "EEXIST", "EXDEV")) return false;
    throw error;
  }
}
