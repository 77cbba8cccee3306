import { beyondBaseline, weighTests } from "../../checks/against-baseline.ts";
import { canFail } from "../../checks/can-fail.ts";
import { changedCommands, lostTests, type ShownCommand } from "../../checks/concerns.ts";
import { againstFloor } from "../../checks/floor.ts";
import { blocks, type CheckResult } from "../../checks/result.ts";
import type { SourceCheck } from "../../checks/source-checks.ts";
import { isTestFile } from "../../checks/test-lists.ts";
import { sourceAt } from "../../flow/digests.ts";
import type { RecordedCheck } from "../../flow/events.ts";
import type { Part } from "../../flow/plan.ts";
import { stateOf } from "../../flow/state.ts";
import { commandsIn } from "../documents.ts";
import type { Rig } from "../rig.ts";
import { checkStandards } from "../standards/in-run.ts";
import { provingCommands } from "./baseline.ts";
import { storedTrial, Trials, testsOf } from "./trial.ts";

export type Verdict = Omit<RecordedCheck, "name" | "subject">;

const MANIFEST =
  /(?:^|\/)(?:package(?:-lock)?\.json|[^/]*lock(?:\.yaml)?|pyproject\.toml|requirements[^/]*\.txt|Makefile)$/;

/** Makes the checks of one part's source. Each gives nothing where it must wait for the tests to pass. */
export class SourceJudge implements Record<SourceCheck, () => Promise<Verdict | undefined>> {
  readonly trials: Trials;
  readonly #rig: Rig;
  readonly #part: Part;
  readonly #source: string;
  readonly #declared: string[];
  readonly #baseline: CheckResult | undefined;
  readonly #floor: number | undefined;
  #tests: CheckResult | undefined;
  #commands: Promise<ShownCommand[]> | undefined;

  constructor(rig: Rig, part: Part) {
    const { journal, setup } = rig;
    const { state } = journal;
    this.trials = new Trials(rig, stateOf(state, part.id).job?.slot ?? 0);
    this.#rig = rig;
    this.#part = part;
    this.#source = sourceAt(state, part);
    this.#declared = commandsIn(journal, part.inputs);
    this.#baseline = storedTrial(journal, state.baseline?.trial);
    this.#floor = setup.method.profiles[state.plan.profile]?.testFloor;
    this.#tests = testsOf(journal, part);
  }

  async tests(): Promise<Verdict> {
    const { started, baseline } = this.#rig.journal.state;
    const { signal, onActivity } = this.#rig;
    const run = (): Promise<CheckResult> =>
      this.trials.on(this.#source, async (prover, project) => {
        // Read while the checkout is clean, which spares a second reset.
        this.#commands ??= provingCommands(prover, project);
        await this.#commands;
        return prover.prove(project, this.#declared, signal, onActivity, { coverage: this.#floor !== undefined });
      });
    const result = await weighTests(run, this.#baseline);
    this.#tests = result;
    const verdict = { ...result, trials: { own: this.trials.keep(result) } };
    if (blocks(result)) return verdict;
    const changes = await (await this.#rig.store()).changes(started.source, this.#source);
    const deleted = changes.filter(({ kind }) => kind === "deleted").map(({ path }) => path);
    const concerns = [
      ...changedCommands(baseline?.commands ?? [], await this.#commandsNow(), result),
      ...lostTests(this.#earlier(), result, deleted),
      ...(result.concerns ?? []),
    ];
    return { ...verdict, concerns };
  }

  regression(): Promise<Verdict | undefined> {
    return this.#onEarlierSource(true);
  }

  "new-tests"(): Promise<Verdict | undefined> {
    return this.#onEarlierSource(false);
  }

  lint(): Promise<Verdict> {
    return this.#inspect("lint");
  }

  types(): Promise<Verdict> {
    return this.#inspect("types");
  }

  standards(): Promise<Verdict> {
    return this.#sinceBaseline("standards", (tree) => checkStandards(this.#rig, tree));
  }

  async coverage(): Promise<Verdict | undefined> {
    if (!this.#tests || blocks(this.#tests)) return undefined;
    // The tests were run without it if the run has since moved to a profile that has a floor.
    const isMeasured = this.#tests.coverage !== undefined;
    const { coverage } = isMeasured ? this.#tests : await this.trials.tests(this.#source, this.#declared, true);
    return againstFloor(coverage?.lines, this.#floor ?? 0);
  }

  /** The runs of the tests on the source that this one grew from. */
  #earlier(): CheckResult[] {
    const { journal } = this.#rig;
    const below = journal.state.route.parts.filter(({ id }) => this.#part.builtOn.includes(id));
    return [this.#baseline, ...below.map((part) => testsOf(journal, part))].flatMap((one) => one ?? []);
  }

  #commandsNow(): Promise<ShownCommand[]> {
    this.#commands ??= this.trials.on(this.#source, provingCommands);
    return this.#commands;
  }

  async #inspect(kind: "lint" | "types"): Promise<Verdict> {
    const { signal, onActivity } = this.#rig;
    if (!(await this.#commandsNow()).some((one) => one.kind === kind))
      return { status: "not_applicable", findings: [] };
    return this.#sinceBaseline(kind, (tree) =>
      this.trials.on(tree, (prover, project) => prover.inspect(project, kind, signal, onActivity)),
    );
  }

  /** The starting source is looked at only once there is something to excuse. */
  async #sinceBaseline(name: string, check: (tree: string) => Promise<CheckResult>): Promise<Verdict> {
    const now = await check(this.#source);
    if (!blocks(now)) return now;
    const { source } = this.#rig.journal.state.started;
    const [before, trials] = await this.trials.once([name, source], () => check(source));
    const changed = (await (await this.#rig.store()).changes(source, this.#source)).map(({ path }) => path);
    return { ...beyondBaseline(name, now, before, changed), trials };
  }

  /** The source as it was, with the tests as they are. Where the way to run them is new, that comes along too. */
  async #onEarlierSource(required: boolean): Promise<Verdict | undefined> {
    const [after, baseline, { state }] = [this.#tests, this.#baseline, this.#rig.journal];
    if (!after || blocks(after)) return undefined;
    const store = await this.#rig.store();
    const base = stateOf(state, this.#part.id).draft?.code?.base ?? state.started.source;
    const changes = await store.changes(base, this.#source);
    const changed = changes.filter(({ kind }) => kind !== "deleted").map(({ path }) => path);
    const isRunAnew = changedOrAdded(state.baseline?.commands ?? [], await this.#commandsNow());
    const carried = changed.filter((path) => isTestFile(path) || (isRunAnew && MANIFEST.test(path)));
    const tree = await store.withFiles(base, await store.read(this.#source, carried));
    const known = tree === state.started.source ? baseline : undefined;
    const [before, trials] = await this.trials.once(
      [tree, this.#declared],
      async () => known ?? this.trials.tests(tree, this.#declared),
    );
    return { ...canFail({ after, before, earlier: this.#earlier(), changed }, required), trials };
  }
}

function changedOrAdded(shown: ShownCommand[], now: ShownCommand[]): boolean {
  const tests = (commands: ShownCommand[]): string => JSON.stringify(commands.filter(({ kind }) => kind === "test"));
  return tests(shown) !== tests(now);
}
