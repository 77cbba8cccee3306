import { existsSync, statSync } from "node:fs";
import { mkdir, mkdtemp, readFile, realpath, rename, rm, utimes, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { CommandOutcome } from "../../checks/result.ts";
import { copyFolder, removeFolder } from "../../sandbox/folders.ts";
import { childrenOf } from "../../sandbox/paths.ts";
import { isReachedDirectly, readPlainFile } from "./project.ts";
import type { Recipe } from "./recipe.ts";
import type { RegistryAccess } from "./registries.ts";
import type { Runner } from "./runner.ts";

/** In each dependency folder of a job's checkout: the key of what was copied there. */
const KEY_FILE = ".pawl-key";
const KEPT_INSTALLS = 4;
const IN_USE_MS = 60 * 60 * 1000;

/**
 * Finished installs by key. One is made in a folder of its own and renamed into place whole,
 * after which no confined process is ever given a way to it.
 */
export class DependencyStore {
  readonly #directory: string;
  readonly #runner: Runner;

  constructor(directory: string, runner: Runner) {
    this.#directory = directory;
    this.#runner = runner;
  }

  has(recipe: Recipe): boolean {
    return existsSync(join(this.#directory, recipe.key));
  }

  /** A job could fake this, which would cost only that job. Checks never ask. */
  isCopiedTo(recipe: Recipe, checkout: string): boolean {
    const folders = this.#folders(recipe);
    return (
      this.has(recipe) && folders.every((path) => `${readPlainFile(checkout, join(path, KEY_FILE))}` === recipe.key)
    );
  }

  /** Returns the command's outcome if it failed. */
  async install(recipe: Recipe, access: RegistryAccess, signal: AbortSignal): Promise<CommandOutcome | null> {
    await mkdir(this.#directory, { recursive: true });
    await this.#tidy();
    const draft = await realpath(await mkdtemp(join(this.#directory, `draft-${process.pid}-`)));
    const root = join(draft, "tree");
    try {
      for (const [path, content] of recipe.files) {
        await mkdir(dirname(join(root, path)), { recursive: true });
        await writeFile(join(root, path), content, { mode: 0o755 });
      }
      const { directory, command, prelude = [] } = recipe;
      const env = { ...access.env, ...recipe.env };
      const outcome = await this.#runner.run({ root, directory, command, prelude, access: { ...access, env } }, signal);
      if (outcome.exitCode !== 0) return outcome;
      await writeFile(join(draft, "origin"), root);
      await rename(draft, join(this.#directory, recipe.key)).catch((error: unknown) => {
        // Another run may have finished the same install first.
        if (!this.has(recipe)) throw error;
      });
      return null;
    } finally {
      await removeFolder(draft);
    }
  }

  async copyTo(recipe: Recipe, checkout: string, signal: AbortSignal): Promise<void> {
    const entry = join(this.#directory, recipe.key);
    await utimes(entry, new Date(), new Date());
    const origin = await readFile(join(entry, "origin"), "utf8");
    await Promise.all(recipe.outputs.map((path) => removeFolder(join(checkout, path))));
    for (const path of this.#folders(recipe)) {
      await copyFolder(join(entry, "tree", path), join(checkout, path), signal);
      await relocate(join(checkout, path), origin, checkout);
      await replaceFile(join(checkout, path, KEY_FILE), recipe.key);
      await replaceFile(join(checkout, path, ".gitignore"), "*\n");
    }
  }

  #folders(recipe: Recipe): string[] {
    const tree = join(this.#directory, recipe.key, "tree");
    return recipe.outputs.filter((path) => isReachedDirectly(tree, path) && statSync(join(tree, path)).isDirectory());
  }

  /** Removes the drafts of dead processes, and old installs beyond the few last used. */
  async #tidy(): Promise<void> {
    const entries = childrenOf(this.#directory).map((path) => ({
      path,
      owner: /^draft-(\d+)-/.exec(basename(path))?.[1],
      used: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }));
    const abandoned = entries.filter(({ owner }) => owner !== undefined && !isAlive(Number(owner)));
    const old = entries
      .filter(({ owner }) => owner === undefined)
      .sort((a, b) => b.used - a.used)
      .slice(KEPT_INSTALLS)
      .filter(({ used }) => Date.now() - used > IN_USE_MS);
    // Renamed first, so that half of an install is never taken for a whole one. Another run may get there first.
    await Promise.allSettled(
      [...abandoned, ...old].map(async ({ path }) => {
        const doomed = await mkdtemp(join(this.#directory, `draft-${process.pid}-`));
        await rename(path, join(doomed, "old")).finally(() => removeFolder(doomed));
      }),
    );
  }
}

/** pnpm and pip write the place of the install into their launchers, and pnpm refuses to add to one from another store. */
async function relocate(folder: string, origin: string, checkout: string): Promise<void> {
  await rm(join(folder, ".modules.yaml"), { force: true });
  for (const launchers of [".bin", "bin"].filter((name) => isReachedDirectly(folder, name))) {
    for (const launcher of childrenOf(join(folder, launchers))) {
      const text = readPlainFile(folder, join(launchers, basename(launcher)))?.toString("utf8");
      if (!text?.includes(origin) || text.includes("\0")) continue;
      // A first line cannot hold a path with a space, so the shell starts Python.
      const started = text.replace(/^#!(\/.*\/python[\d.]*)\n/, `#!/bin/sh\n'''exec' "$1" "$$0" "$$@"\n' '''\n`);
      await writeFile(launcher, started.split(origin).join(checkout));
    }
  }
}

/** Never writes through a link that an install left under this name. */
async function replaceFile(path: string, content: string): Promise<void> {
  await removeFolder(path);
  await writeFile(path, content, { flag: "wx" });
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
