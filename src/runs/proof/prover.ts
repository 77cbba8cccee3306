import { join } from "node:path";
import { messageOf } from "../../base/pawl-error.ts";
import { createRedactor } from "../../base/redact.ts";
import { coverageOf } from "../../checks/reports/coverage.ts";
import type { CheckFinding, CheckResult, CommandOutcome } from "../../checks/result.ts";
import { contains, packageDirectories, packageRoots } from "../../checks/toolchains.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { type Grants, jobAccess, NO_GRANTS } from "../grants/grants.ts";
import { type Granting, grantHints, refusalFindings } from "../grants/hints.ts";
import { Lender, type Redacting } from "../grants/lender.ts";
import { DependencyStore } from "./dependency-store.ts";
import { type Installation, readInstallations } from "./packages.ts";
import { type Project, Unverifiable } from "./project.ts";
import { type RegistryAccess, userRegistries } from "./registries.ts";
import { type Command, Runner } from "./runner.ts";
import { nodeCommands, type ProjectCommand, preparationSteps, type Step, testSteps } from "./steps.ts";
import { Supplier } from "./supplier.ts";
import { inspectionFindings, judge, setupFinding } from "./verdict.ts";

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
  readonly #sandbox: Sandbox;
  readonly #cacheDir: string;
  readonly #granting: Granting;
  readonly #redactor: Redacting;
  readonly #lender: Lender;
  readonly #runner: Runner;
  readonly #supplier: Supplier;
  #access: Promise<RegistryAccess> | undefined;

  constructor(options: ProverOptions) {
    const { sandbox, cacheDir, scratchDir, forbids, timeLimitMs: limitMs = TIME_LIMIT_MS } = options;
    const { workspace = scratchDir, grants = NO_GRANTS, redactor = createRedactor([]) } = options;
    this.#sandbox = sandbox;
    this.#cacheDir = cacheDir;
    this.#granting = { workspace, grants, forbids };
    this.#redactor = redactor;
    this.#lender = new Lender(workspace, grants, redactor);
    this.#runner = new Runner({ sandbox, scratchDir, limitMs, forbids, redact: (text) => this.#lender.redact(text) });
    const store = new DependencyStore(join(cacheDir, "dependencies"), this.#runner);
    this.#supplier = new Supplier(store, sandbox.image, () => this.#installAccess());
  }

  /** The hosts and variables with which a job can use the user's package registries. The sandbox gets their logins. */
  registries(): Promise<RegistryAccess> {
    this.#access ??= userRegistries(this.#cacheDir, this.#sandbox.image !== undefined).then(({ access, logins }) => {
      for (const { authorization } of logins) this.#redactor.add(authorization.replace(/^\w+ /, ""));
      this.#sandbox.lend(logins);
      return access;
    });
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

  /**
   * Gives a job's checkout its own copy of the dependencies, and of the granted files that are no secret.
   * Returns a problem in words rather than throwing.
   */
  async provide(project: Project, signal: AbortSignal): Promise<string | null> {
    const trouble = await this.#provideDependencies(project, signal).catch(inWords);
    return this.#lender.lend(project, "open").then(() => trouble, inWords);
  }

  /** Takes the granted files out of a job's checkout, so that they stay out of a capture whatever it now ignores. */
  withdraw(project: Project): Promise<void> {
    return this.#lender.withdraw(project);
  }

  /** Runs the project's test script and each declared command on pristine dependencies. Throws once `signal` aborts. */
  async prove(
    project: Project,
    declared: string[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
    { coverage = false }: { coverage?: boolean } = {},
  ): Promise<CheckResult> {
    const result = await this.#onceSetUp(
      project,
      (found) => testSteps(found, declared),
      signal,
      onActivity,
      (steps) => this.#test(project, steps, coverage ? "test with coverage" : "test", signal, onActivity),
    );
    if (!coverage) return result;
    const suites = (result.commands ?? []).filter(({ passed, failed }) => passed || failed);
    return { ...result, coverage: coverageOf(suites.map((outcome) => this.#runner.hitsOf(outcome))) };
  }

  /** What Pawl would run. Empty where a manifest cannot be read, which `prove` and `inspect` then report. */
  async commandsFor(project: Project): Promise<ProjectCommand[]> {
    try {
      return (await readInstallations(project)).flatMap(nodeCommands);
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
    const choose = (found: Installation[]): Step[] => found.flatMap(nodeCommands).filter((step) => step.kind === kind);
    return this.#onceSetUp(project, choose, signal, onActivity, async (steps) => {
      const commands: CommandOutcome[] = [];
      for (const step of steps) {
        onActivity(`Running ${step.command}`);
        const access = { hosts: [], env: {} };
        commands.push(
          await this.#runner.run({ root: project.directory, ...step, access, purpose: "inspection" }, signal),
        );
      }
      await this.#lender.withdraw(project);
      const findings = commands.flatMap((outcome) =>
        inspectionFindings(
          outcome,
          this.#runner.evidenceOf(outcome)?.output ?? "",
          project.files,
          this.#runner.limitMs,
        ),
      );
      if (findings.length === 0) return { status: steps.length === 0 ? "not_applicable" : "pass", findings, commands };
      // 127 is the shell's word for a program that is not there.
      const ran = commands.some(({ exitCode }) => exitCode !== 0 && exitCode !== 127);
      return { status: ran ? "fail" : "not_verified", findings, commands };
    });
  }

  async #onceSetUp(
    project: Project,
    choose: (installations: Installation[]) => Step[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
    check: (steps: Step[]) => Promise<CheckResult>,
  ): Promise<CheckResult> {
    try {
      const installations = await readInstallations(project);
      const steps = choose(installations);
      const failure = steps.length === 0 ? null : await this.#setUp(project, installations, signal, onActivity);
      if (failure !== null) return { status: "not_verified", findings: this.#whyNot(failure), commands: [failure] };
      return await check(steps);
    } catch (error) {
      if (!(error instanceof Unverifiable)) throw error;
      const { file, message: problem, fix } = error;
      return { status: "not_verified", findings: [{ ...(file && { file }), problem, fix }], commands: [] };
    }
  }

  async #provideDependencies(project: Project, signal: AbortSignal): Promise<string | null> {
    for (const installation of await readInstallations(project)) {
      const failure = await this.#supplier.fill(project, installation, signal);
      if (failure === null) continue;
      const [first, ...refusals] = this.#whyNot(failure);
      return [first?.problem, ...refusals.map(({ problem, fix }) => `${problem} ${fix}`), failure.output].join("\n");
    }
    return null;
  }

  /** Returns the command that failed, if one did. */
  async #setUp(
    project: Project,
    installations: Installation[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
  ): Promise<CommandOutcome | null> {
    for (const installation of installations) {
      const failure = await this.#supplier.renew(project, installation, signal, onActivity);
      if (failure !== null) return failure;
    }
    await this.#lender.lend(project, "open");
    for (const step of preparationSteps(installations)) {
      onActivity(`Running ${step.command}`);
      const outcome = await this.#runner.run(
        { root: project.directory, ...step, access: await this.#installAccess() },
        signal,
      );
      if (outcome.exitCode !== 0) return outcome;
    }
    return null;
  }

  /** Secrets come in only now, when the install scripts, which can reach the registries, have ended. */
  async #test(
    project: Project,
    steps: Step[],
    purpose: NonNullable<Command["purpose"]>,
    signal: AbortSignal,
    onActivity: (text: string) => void,
  ): Promise<CheckResult> {
    const { grants } = this.#granting;
    // Node honours the proxy only when told to, and then only from 22.21 and 24 on.
    const env = { ...(grants.hosts.length > 0 && { NODE_USE_ENV_PROXY: "1" }), ...this.#lender.variables() };
    const access = { ...jobAccess(grants), env };
    const outcomes: CommandOutcome[] = [];
    try {
      await this.#lender.lend(project, "secret");
      for (const step of steps) {
        onActivity(`Running ${step.command}`);
        outcomes.push(await this.#runner.run({ root: project.directory, ...step, access, purpose }, signal));
      }
    } finally {
      await this.#lender.withdraw(project);
    }
    const result = judge(outcomes, this.#runner.limitMs);
    const [evidence] = outcomes.flatMap((outcome) => this.#runner.evidenceOf(outcome) ?? []);
    if (evidence) result.findings.push(...(await grantHints(this.#granting, project, evidence)));
    return result;
  }

  async #installAccess(): Promise<RegistryAccess> {
    const { hosts, env } = await this.registries();
    return { hosts: [...hosts, ...jobAccess(this.#granting.grants).hosts], env };
  }

  #whyNot(failure: CommandOutcome): CheckFinding[] {
    const refused = this.#runner.evidenceOf(failure)?.refused ?? [];
    return [setupFinding(failure, this.#runner.limitMs), ...refusalFindings(refused, this.#granting.forbids)];
  }
}

function inWords(error: unknown): string {
  return error instanceof Unverifiable ? `${error.message} ${error.fix}` : messageOf(error);
}
