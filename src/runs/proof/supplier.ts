import type { CommandOutcome } from "../../checks/result.ts";
import { contains } from "../../checks/toolchains.ts";
import { findProgram } from "../../sandbox/paths.ts";
import type { DependencyStore } from "./dependency-store.ts";
import { type Project, Unverifiable } from "./project.ts";
import type { Recipe } from "./recipe.ts";
import type { RegistryAccess } from "./registries.ts";
import type { Root } from "./roots.ts";

/** The install command, if it failed. */
type Failure = CommandOutcome | null;

/** Puts dependencies into checkouts, and installs each set of them once. */
export class Supplier {
  readonly #store: DependencyStore;
  readonly #image: string | undefined;
  readonly #access: (root: Root) => Promise<RegistryAccess>;
  /** Failures stay here too, so that each job does not wait for the same install to fail again. */
  readonly #installs = new Map<string, Promise<Failure>>();

  constructor(store: DependencyStore, image: string | undefined, access: (root: Root) => Promise<RegistryAccess>) {
    this.#store = store;
    this.#image = image;
    this.#access = access;
  }

  /** For a job, which keeps the copy that it has. */
  async fill(project: Project, root: Root, signal: AbortSignal): Promise<Failure> {
    const { recipe } = root;
    if (recipe === null || this.#store.isCopiedTo(recipe, project.directory)) return null;
    // Replacing dependencies that are part of the tree would count as the job's own change.
    if (project.files.some((file) => recipe.outputs.some((path) => contains(path, file)))) return null;
    return this.#supply(project, root, recipe, signal);
  }

  /** For a check, which always gets a new copy. */
  async renew(project: Project, root: Root, signal: AbortSignal, onActivity: (text: string) => void): Promise<Failure> {
    this.#requireTool(root);
    const { recipe } = root;
    if (recipe === null) return null;
    // A check tries again where an earlier install failed: the registry may be back.
    if (await this.#installs.get(recipe.key)?.catch(() => true)) this.#installs.delete(recipe.key);
    onActivity(this.#store.has(recipe) ? "Copying dependencies" : "Installing dependencies");
    return this.#supply(project, root, recipe, signal);
  }

  async #supply(project: Project, root: Root, recipe: Recipe, signal: AbortSignal): Promise<Failure> {
    if (!this.#store.has(recipe)) {
      this.#requireTool(root);
      const install =
        this.#installs.get(recipe.key) ??
        this.#access(root).then((access) => this.#store.install(recipe, access, signal));
      this.#installs.set(recipe.key, install);
      const failure = await install.catch((error: unknown) => {
        this.#installs.delete(recipe.key);
        throw error;
      });
      if (failure !== null) return failure;
      this.#installs.delete(recipe.key);
    }
    await this.#store.copyTo(recipe, project.directory, signal);
    return null;
  }

  /** An image that lacks the program says so in the install's own output. */
  #requireTool({ tool }: Root): void {
    if (this.#image !== undefined || findProgram(tool.program) !== null) return;
    throw new Unverifiable(
      `This project uses ${tool.program}, which is not installed.`,
      `${tool.howToGet}, then \`pawl resume\`.`,
    );
  }
}
