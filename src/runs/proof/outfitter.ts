import { join } from "node:path";
import type { CheckFinding, CheckResult, CommandOutcome } from "../../checks/result.ts";
import { jobAccess } from "../grants/grants.ts";
import { type Granting, refusalFindings } from "../grants/hints.ts";
import type { Lender } from "../grants/lender.ts";
import { DependencyStore } from "./dependency-store.ts";
import { type Project, Unverifiable } from "./project.ts";
import type { RegistryAccess } from "./registries.ts";
import type { RegistryBook } from "./registry-book.ts";
import { preludeOf, type Root } from "./roots.ts";
import type { Runner } from "./runner.ts";
import type { Step } from "./steps.ts";
import { Supplier } from "./supplier.ts";
import { rootsFor, type Survey, survey } from "./survey.ts";
import { setupFinding } from "./verdict.ts";

interface Parts {
  cacheDir: string;
  image: string | undefined;
  runner: Runner;
  lender: Lender;
  registries: RegistryBook;
  granting: Granting;
}

/** One check of one checkout. */
export interface Sitting {
  project: Project;
  signal: AbortSignal;
  onActivity(text: string): void;
}

/** Makes a checkout ready for a job or a check. */
export class Outfitter {
  readonly #parts: Parts;
  readonly #supplier: Supplier;

  constructor(parts: Parts) {
    this.#parts = parts;
    const store = new DependencyStore(join(parts.cacheDir, "dependencies"), parts.runner);
    this.#supplier = new Supplier(store, parts.image, (root) => this.#access([root]));
  }

  /** Returns a failed install in words. */
  async forJob(project: Project, signal: AbortSignal): Promise<string | null> {
    const { roots } = await survey(project, this.#parts.image);
    for (const root of roots.filter(({ row }) => !row || row.forJobs)) {
      const failure = await this.#supplier.fill(project, root, signal);
      if (failure === null) continue;
      const [first, ...refusals] = this.#whyNot(failure);
      return [first?.problem, ...refusals.map(({ problem, fix }) => `${problem} ${fix}`), failure.output].join("\n");
    }
    return null;
  }

  /** Sets up what the chosen steps need and hands them to `check`, or says why nothing can be verified. */
  async forCheck(
    sitting: Sitting,
    choose: (found: Survey) => Step[],
    check: (steps: Step[]) => Promise<CheckResult>,
  ): Promise<CheckResult> {
    try {
      const found = await survey(sitting.project, this.#parts.image);
      const steps = choose(found);
      const failure = steps.length === 0 ? null : await this.#setUp(sitting, found, steps);
      if (failure !== null) return { status: "not_verified", findings: this.#whyNot(failure), commands: [failure] };
      const preludeFor = (step: Step): string[] => rootsFor(found, step).flatMap((root) => preludeOf(root, "check"));
      return await check(steps.map((step) => ({ ...step, prelude: preludeFor(step) })));
    } catch (error) {
      if (!(error instanceof Unverifiable)) throw error;
      const { file, line, message: problem, fix } = error;
      const finding = { ...(file && { file }), ...(line && { line }), problem, fix };
      return { status: "not_verified", findings: [finding], commands: [] };
    }
  }

  /** Returns the command that failed, if one did. */
  async #setUp({ project, signal, onActivity }: Sitting, found: Survey, steps: Step[]): Promise<CommandOutcome | null> {
    const roots = found.roots.filter((root) => !root.row || steps.some((step) => rootsFor(found, step).includes(root)));
    for (const root of roots) {
      const failure = await this.#supplier.renew(project, root, signal, onActivity);
      if (failure !== null) return failure;
    }
    await this.#parts.lender.lend(project, "open");
    const own: Step[] = found.configured.filter(({ kind }) => kind === "setup");
    for (const step of [...roots.flatMap(({ preparation }) => preparation), ...own]) {
      onActivity(`Running ${step.command}`);
      const served = own.includes(step) ? rootsFor(found, step) : [];
      const prelude = served.flatMap((root) => preludeOf(root, "setup"));
      const access = await this.#access([{}, ...served]);
      const outcome = await this.#parts.runner.run({ root: project.directory, ...step, prelude, access }, signal);
      if (outcome.exitCode !== 0) return outcome;
    }
    return null;
  }

  async #access(roots: Pick<Root, "row">[]): Promise<RegistryAccess> {
    const { hosts, env } = await this.#parts.registries.of(roots.map(({ row }) => row?.language ?? "node"));
    return { hosts: [...hosts, ...jobAccess(this.#parts.granting.grants).hosts], env };
  }

  #whyNot(failure: CommandOutcome): CheckFinding[] {
    const { runner, granting } = this.#parts;
    const refused = runner.evidenceOf(failure)?.refused ?? [];
    return [setupFinding(failure, runner.limitMs), ...refusalFindings(refused, granting.forbids)];
  }
}
