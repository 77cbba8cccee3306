import { join } from "node:path";
import { messageOf } from "../../base/pawl-error.ts";
import { createRedactor } from "../../base/redact.ts";
import { coverageOf } from "../../checks/reports/coverage.ts";
import type { CheckResult, CommandOutcome } from "../../checks/result.ts";
import { contains, packageDirectories, packageRoots, rowRoots } from "../../checks/toolchains.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { type Grants, jobAccess, NO_GRANTS } from "../grants/grants.ts";
import { type Granting, grantHints } from "../grants/hints.ts";
import { Lender, type Redacting } from "../grants/lender.ts";
import { Outfitter, type Sitting } from "./outfitter.ts";
import { type Project, Unverifiable } from "./project.ts";
import type { RegistryAccess } from "./registries.ts";
import { RegistryBook } from "./registry-book.ts";
import { type Command, Runner } from "./runner.ts";
import type { ProjectCommand, Step } from "./steps.ts";
import { type Survey, survey, testSteps } from "./survey.ts";
import { judge, judgeInspection } from "./verdict.ts";

export type { Project };

export interface ProverOptions {
  sandbox: Sandbox;
  /** One for each project, in Pawl's home. */
  cacheDir: string;
  /** One for each run. */
  scratchDir: string;
  /** Where granted files are copied from. Without it, nothing is granted. */
  workspace?: string;
  grants?: Grants;
  /** Policy's no to a `host:port`, which outranks a grant. */
  forbids?(host: string): boolean;
  /** Learns every granted value and registry login, and sees all output before any is cut or kept. */
  redactor?: Redacting;
  /** For each command. */
  timeLimitMs?: number;
}

const TIME_LIMIT_MS = 10 * 60 * 1000;

/** Installs a project's dependencies and runs its tests, both in the sandbox. */
export class Prover {
  readonly #image: string | undefined;
  readonly #granting: Granting;
  readonly #lender: Lender;
  readonly #runner: Runner;
  readonly #registries: RegistryBook;
  readonly #outfitter: Outfitter;

  constructor(options: ProverOptions) {
    const { sandbox, cacheDir, scratchDir, forbids, timeLimitMs: limitMs = TIME_LIMIT_MS } = options;
    const { workspace = scratchDir, grants = NO_GRANTS, redactor = createRedactor([]) } = options;
    this.#image = sandbox.image;
    this.#granting = { workspace, grants, forbids };
    this.#lender = new Lender(workspace, grants, redactor);
    // The redactor must know them before anything is judged, whether or not a test has run.
    this.#lender.variables();
    this.#runner = new Runner({ sandbox, scratchDir, limitMs, forbids, redact: (text) => this.#lender.redact(text) });
    this.#registries = new RegistryBook(cacheDir, sandbox, redactor);
    this.#outfitter = new Outfitter({
      cacheDir,
      image: this.#image,
      runner: this.#runner,
      lender: this.#lender,
      registries: this.#registries,
      granting: this.#granting,
    });
  }

  /** What a job needs to use npm's registries, and those of the project's other languages. */
  registries(): Promise<RegistryAccess> {
    return this.#registries.all(this.#granting.workspace);
  }

  /** The folders that a job's checkout may keep between jobs. */
  dependencyPaths(files: string[]): string[] {
    const node = packageRoots(files).flatMap(({ directory, toolchain }) =>
      packageDirectories(files, toolchain)
        .filter((path) => contains(directory, path))
        .map((path) => join(path, toolchain.dependencies)),
    );
    const others = rowRoots(files).filter(({ row }) => row.forJobs);
    return [...node, ...others.map(({ directory, row }) => join(directory, row.folder))];
  }

  /**
   * Gives a job's checkout its own copy of the dependencies, and of the granted files that are no secret.
   * Returns a problem in words rather than throwing.
   */
  async provide(project: Project, signal: AbortSignal): Promise<string | null> {
    const trouble = await this.#outfitter.forJob(project, signal).catch(inWords);
    return this.#lender.lend(project, "open").then(() => trouble, inWords);
  }

  /** Takes the granted files out of a job's checkout, so that they stay out of a capture whatever it now ignores. */
  withdraw(project: Project): Promise<void> {
    return this.#lender.withdraw(project);
  }

  /** Runs the project's tests and each declared command on pristine dependencies. Throws once `signal` aborts. */
  async prove(
    project: Project,
    declared: string[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
    { coverage = false }: { coverage?: boolean } = {},
  ): Promise<CheckResult> {
    const sitting = { project, signal, onActivity };
    const test = (steps: Step[]): Promise<CheckResult> =>
      this.#test(sitting, steps, coverage ? "test with coverage" : "test");
    const result = await this.#outfitter.forCheck(sitting, (found) => testSteps(found, declared), test);
    if (!coverage) return result;
    const suites = (result.commands ?? []).filter(({ passed, failed }) => passed || failed);
    return { ...result, coverage: coverageOf(suites.map((outcome) => this.#runner.hitsOf(outcome))) };
  }

  /** What Pawl would run. Empty where a manifest cannot be read, which `prove` and `inspect` then report. */
  async commandsFor(project: Project): Promise<ProjectCommand[]> {
    try {
      return (await survey(project, this.#image)).commands;
    } catch (error) {
      if (error instanceof Unverifiable) return [];
      throw error;
    }
  }

  /** Runs the project's linters or type checkers as `prove` runs its tests, but with nothing secret and no network. */
  inspect(
    project: Project,
    kind: "lint" | "types",
    signal: AbortSignal,
    onActivity: (text: string) => void,
  ): Promise<CheckResult> {
    const choose = ({ commands }: Survey): Step[] => commands.filter((step) => step.kind === kind);
    const sitting = { project, signal, onActivity };
    return this.#outfitter.forCheck(sitting, choose, async (steps) => {
      const outcomes = await this.#runAll(sitting, steps, { access: { hosts: [], env: {} }, purpose: "inspection" });
      const outputOf = (outcome: CommandOutcome): string => this.#runner.evidenceOf(outcome)?.output ?? "";
      return judgeInspection(outcomes, outputOf, project.files, this.#runner.limitMs);
    });
  }

  async #test(sitting: Sitting, steps: Step[], purpose: NonNullable<Command["purpose"]>): Promise<CheckResult> {
    const { grants } = this.#granting;
    // Node honours the proxy only when told to, and then only from 22.21 and 24 on.
    const env = { ...(grants.hosts.length > 0 && { NODE_USE_ENV_PROXY: "1" }), ...this.#lender.variables() };
    const outcomes = await this.#runAll(sitting, steps, { access: { ...jobAccess(grants), env }, purpose });
    const result = judge(outcomes, this.#runner.limitMs);
    const [evidence] = outcomes.flatMap((outcome) => this.#runner.evidenceOf(outcome) ?? []);
    if (evidence) result.findings.push(...(await grantHints(this.#granting, sitting.project, evidence)));
    return result;
  }

  /** Secrets come in only now, when the install scripts, which can reach the registries, have ended. */
  async #runAll(
    { project, signal, onActivity }: Sitting,
    steps: Step[],
    how: Pick<Command, "access" | "purpose">,
  ): Promise<CommandOutcome[]> {
    const outcomes: CommandOutcome[] = [];
    try {
      if (how.purpose !== "inspection") await this.#lender.lend(project, "secret");
      for (const step of steps) {
        onActivity(`Running ${step.command}`);
        outcomes.push(await this.#runner.run({ root: project.directory, ...step, ...how }, signal));
      }
      return outcomes;
    } finally {
      await this.#lender.withdraw(project);
    }
  }
}

function inWords(error: unknown): string {
  return error instanceof Unverifiable ? `${error.message} ${error.fix}` : messageOf(error);
}
