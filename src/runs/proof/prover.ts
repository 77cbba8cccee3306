import { join } from "node:path";
import { messageOf } from "../../base/pawl-error.ts";
import type { CheckResult, CommandOutcome } from "../../checks/result.ts";
import { contains, packageDirectories, packageRoots } from "../../checks/toolchains.ts";
import { findProgram } from "../../sandbox/paths.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { DependencyStore } from "./dependency-store.ts";
import { type Installation, readInstallations } from "./packages.ts";
import { type Project, Unverifiable } from "./project.ts";
import { type Recipe, recipeFor } from "./recipe.ts";
import { type RegistryAccess, registryAccess } from "./registries.ts";
import { Runner } from "./runner.ts";
import { preparationSteps, testSteps } from "./steps.ts";
import { judge, setupFinding } from "./verdict.ts";

export type { Project };

export interface ProverOptions {
  sandbox: Sandbox;
  /** One for each project, in Pawl's home. */
  cacheDir: string;
  /** One for each run. */
  scratchDir: string;
  /** For each command. */
  timeLimitMs?: number;
}

const TIME_LIMIT_MS = 10 * 60 * 1000;

/** Installs a project's dependencies and runs its tests, both in the sandbox. */
export class Prover {
  readonly #cacheDir: string;
  readonly #runner: Runner;
  readonly #store: DependencyStore;
  /** Failures stay here too, so that each job does not wait for the same install to fail again. */
  readonly #installs = new Map<string, Promise<CommandOutcome | null>>();
  #access: Promise<RegistryAccess> | undefined;

  constructor({ sandbox, cacheDir, scratchDir, timeLimitMs = TIME_LIMIT_MS }: ProverOptions) {
    this.#cacheDir = cacheDir;
    this.#runner = new Runner(sandbox, scratchDir, timeLimitMs);
    this.#store = new DependencyStore(join(cacheDir, "dependencies"), this.#runner);
  }

  /** The hosts and variables with which a job can use the user's package registries. */
  registries(): Promise<RegistryAccess> {
    this.#access ??= registryAccess(this.#cacheDir);
    return this.#access;
  }

  /** The folders that a job's checkout may keep between jobs. */
  dependencyPaths(files: string[]): string[] {
    return packageRoots(files).flatMap(({ directory, toolchain }) =>
      packageDirectories(files, toolchain)
        .filter((path) => contains(directory, path))
        .map((path) => join(path, toolchain.dependencies)),
    );
  }

  /** Gives a job's checkout its own copy of the dependencies. Returns a problem in words rather than throwing. */
  async provide(project: Project, signal: AbortSignal): Promise<string | null> {
    try {
      for (const installation of await readInstallations(project)) {
        const recipe = recipeFor(project, installation);
        if (recipe === null || this.#store.isCopiedTo(recipe, project.directory)) continue;
        // Replacing dependencies that are part of the tree would count as the job's own change.
        if (project.files.some((file) => recipe.outputs.some((path) => contains(path, file)))) continue;
        const failure = await this.#supply(project, installation, recipe, signal);
        if (failure !== null) return `${setupFinding(failure, this.#runner.limitMs).problem}\n${failure.output}`;
      }
      return null;
    } catch (error) {
      return error instanceof Unverifiable ? `${error.message} ${error.fix}` : messageOf(error);
    }
  }

  /** Runs the project's test script and each declared command on pristine dependencies. Throws once `signal` aborts. */
  async prove(
    project: Project,
    declared: string[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
  ): Promise<CheckResult> {
    try {
      const installations = await readInstallations(project);
      const steps = testSteps(installations, declared);
      const failure = steps.length === 0 ? null : await this.#setUp(project, installations, signal, onActivity);
      if (failure !== null) {
        return { status: "not_verified", findings: [setupFinding(failure, this.#runner.limitMs)], commands: [failure] };
      }
      const outcomes: CommandOutcome[] = [];
      for (const step of steps) {
        onActivity(`Running ${step.command}`);
        outcomes.push(await this.#runner.run({ root: project.directory, ...step }, signal));
      }
      return judge(outcomes, this.#runner.limitMs);
    } catch (error) {
      if (!(error instanceof Unverifiable)) throw error;
      const { file, message: problem, fix } = error;
      return { status: "not_verified", findings: [{ ...(file && { file }), problem, fix }], commands: [] };
    }
  }

  /** Returns the command that failed, if one did. */
  async #setUp(
    project: Project,
    installations: Installation[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
  ): Promise<CommandOutcome | null> {
    for (const installation of installations) {
      requireManager(installation);
      const recipe = recipeFor(project, installation);
      if (recipe === null) continue;
      // A check tries again where an earlier install failed: the registry may be back.
      if (await this.#installs.get(recipe.key)?.catch(() => true)) this.#installs.delete(recipe.key);
      onActivity(this.#store.has(recipe) ? "Copying dependencies" : "Installing dependencies");
      const failure = await this.#supply(project, installation, recipe, signal);
      if (failure !== null) return failure;
    }
    for (const step of preparationSteps(installations)) {
      onActivity(`Running ${step.command}`);
      const outcome = await this.#runner.run(
        { root: project.directory, ...step, access: await this.registries() },
        signal,
      );
      if (outcome.exitCode !== 0) return outcome;
    }
    return null;
  }

  async #supply(
    project: Project,
    installation: Installation,
    recipe: Recipe,
    signal: AbortSignal,
  ): Promise<CommandOutcome | null> {
    if (!this.#store.has(recipe)) {
      requireManager(installation);
      const install =
        this.#installs.get(recipe.key) ??
        this.registries().then((access) => this.#store.install(recipe, access, signal));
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
}

function requireManager({ manager }: Installation): void {
  if (findProgram(manager.program) !== null) return;
  throw new Unverifiable(
    `This project uses ${manager.program}, which is not installed.`,
    `${manager.howToGet}, then \`pawl resume\`.`,
  );
}
