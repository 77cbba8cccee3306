import { join } from "node:path";
import { messageOf } from "../../base/pawl-error.ts";
import { createRedactor } from "../../base/redact.ts";
import { coverageOf } from "../../checks/reports/coverage.ts";
import type { CheckFinding, CheckResult, CommandOutcome } from "../../checks/result.ts";
import type { Row } from "../../checks/toolchains/row.ts";
import { contains, packageDirectories, packageRoots, rowRoots } from "../../checks/toolchains.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { type Grants, jobAccess, NO_GRANTS } from "../grants/grants.ts";
import { type Granting, grantHints, refusalFindings } from "../grants/hints.ts";
import { Lender, type Redacting } from "../grants/lender.ts";
import { DependencyStore } from "./dependency-store.ts";
import { registriesOf } from "./other-registries.ts";
import { type Project, Unverifiable } from "./project.ts";
import { type RegistryAccess, userRegistries } from "./registries.ts";
import { preludeOf, type Root } from "./roots.ts";
import { type Command, Runner } from "./runner.ts";
import type { ProjectCommand, Step } from "./steps.ts";
import { Supplier } from "./supplier.ts";
import { rootsFor, type Survey, survey, testSteps } from "./survey.ts";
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
  readonly #otherAccess = new Map<Row["language"], Promise<RegistryAccess>>();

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
    this.#supplier = new Supplier(store, sandbox.image, (root) => this.#installAccess([root]));
  }

  /** The hosts and variables with which a job can use npm's registries, and those of the languages provided for so far. */
  async registries(): Promise<RegistryAccess> {
    return joined(await Promise.all([this.#nodeRegistries(), ...this.#otherAccess.values()]));
  }

  #registriesOf({ row }: Pick<Root, "row">): Promise<RegistryAccess> {
    if (!row) return this.#nodeRegistries();
    const access = this.#otherAccess.get(row.language) ?? registriesOf(row.language);
    this.#otherAccess.set(row.language, access);
    return access;
  }

  /** The sandbox gets their logins. */
  #nodeRegistries(): Promise<RegistryAccess> {
    this.#access ??= userRegistries(this.#cacheDir, this.#sandbox.image !== undefined).then(({ access, logins }) => {
      for (const { authorization } of logins) this.#redactor.add(authorization.replace(/^\w+ /, ""));
      this.#sandbox.lend(logins);
      return access;
    });
    return this.#access;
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
      return (await survey(project, this.#sandbox.image)).commands;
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
    choose: (found: Survey) => Step[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
    check: (steps: Step[]) => Promise<CheckResult>,
  ): Promise<CheckResult> {
    try {
      const found = await survey(project, this.#sandbox.image);
      const chosen = choose(found);
      const failure = chosen.length === 0 ? null : await this.#setUp(project, found, chosen, signal, onActivity);
      const steps = chosen.map((step) => ({
        ...step,
        prelude: rootsFor(found, step).flatMap((root) => preludeOf(root, "check")),
      }));
      if (failure !== null) return { status: "not_verified", findings: this.#whyNot(failure), commands: [failure] };
      return await check(steps);
    } catch (error) {
      if (!(error instanceof Unverifiable)) throw error;
      const { file, line, message: problem, fix } = error;
      return {
        status: "not_verified",
        findings: [{ ...(file && { file }), ...(line && { line }), problem, fix }],
        commands: [],
      };
    }
  }

  async #provideDependencies(project: Project, signal: AbortSignal): Promise<string | null> {
    const { roots } = await survey(project, this.#sandbox.image);
    await Promise.all(roots.filter(({ row }) => row).map((root) => this.#registriesOf(root)));
    for (const root of roots.filter(({ row }) => !row || row.forJobs)) {
      const failure = await this.#supplier.fill(project, root, signal);
      if (failure === null) continue;
      const [first, ...refusals] = this.#whyNot(failure);
      return [first?.problem, ...refusals.map(({ problem, fix }) => `${problem} ${fix}`), failure.output].join("\n");
    }
    return null;
  }

  /** Returns the command that failed, if one did. */
  async #setUp(
    project: Project,
    found: Survey,
    steps: Step[],
    signal: AbortSignal,
    onActivity: (text: string) => void,
  ): Promise<CommandOutcome | null> {
    const roots = found.roots.filter((root) => !root.row || steps.some((step) => rootsFor(found, step).includes(root)));
    for (const root of roots) {
      const failure = await this.#supplier.renew(project, root, signal, onActivity);
      if (failure !== null) return failure;
    }
    await this.#lender.lend(project, "open");
    const own = found.configured.filter(({ kind }) => kind === "setup");
    for (const step of [...roots.flatMap(({ preparation }) => preparation), ...own]) {
      onActivity(`Running ${step.command}`);
      const served = own.some((one) => one === step) ? rootsFor(found, step) : [];
      const prelude = served.flatMap((root) => preludeOf(root, "setup"));
      const access = await this.#installAccess([{}, ...served]);
      const outcome = await this.#runner.run({ root: project.directory, ...step, prelude, access }, signal);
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

  async #installAccess(roots: Pick<Root, "row">[]): Promise<RegistryAccess> {
    const { hosts, env } = joined(await Promise.all(roots.map((root) => this.#registriesOf(root))));
    return { hosts: [...hosts, ...jobAccess(this.#granting.grants).hosts], env };
  }

  #whyNot(failure: CommandOutcome): CheckFinding[] {
    const refused = this.#runner.evidenceOf(failure)?.refused ?? [];
    return [setupFinding(failure, this.#runner.limitMs), ...refusalFindings(refused, this.#granting.forbids)];
  }
}

function joined(all: RegistryAccess[]): RegistryAccess {
  return {
    hosts: [...new Set(all.flatMap(({ hosts }) => hosts))],
    env: Object.assign({}, ...all.map(({ env }) => env)),
  };
}

function inWords(error: unknown): string {
  return error instanceof Unverifiable ? `${error.message} ${error.fix}` : messageOf(error);
}
