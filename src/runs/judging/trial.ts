import { type Digest, digestOf, digestOfValue } from "../../base/digest.ts";
import type { CheckResult } from "../../checks/result.ts";
import { currentResult } from "../../flow/digests.ts";
import type { Part } from "../../flow/plan.ts";
import { checkSeat } from "../jobs/start.ts";
import type { Journal } from "../journal.ts";
import type { Project, Prover } from "../proof/prover.ts";
import type { Rig } from "../rig.ts";

export function storedTrial(journal: Journal, digest?: Digest): CheckResult | undefined {
  return digest === undefined ? undefined : JSON.parse(journal.text(digest));
}

/** What the tests gave, one by one, on the part's source as it now stands. */
export function testsOf(journal: Journal, part: Part): CheckResult | undefined {
  return storedTrial(journal, currentResult(journal.state, part, { name: "tests", reads: "source" })?.trials?.own);
}

/** Runs commands on exact trees in one checkout, and gathers their full results for the ledger's blobs. */
export class Trials {
  readonly blobs: Buffer[] = [];
  readonly #rig: Rig;
  readonly #seat: string;

  constructor(rig: Rig, slot: number) {
    this.#rig = rig;
    this.#seat = checkSeat(slot);
  }

  on<Result>(tree: string, work: (prover: Prover, project: Project) => Promise<Result>): Promise<Result> {
    const rig = this.#rig;
    return rig.inTurn(this.#seat, async () => {
      const [checkout, prover] = await Promise.all([rig.checkout(this.#seat), rig.prover()]);
      const [project] = await Promise.all([rig.project(checkout, tree), checkout.reset(tree)]);
      return work(prover, project);
    });
  }

  tests(tree: string, declared: string[], coverage = false): Promise<CheckResult> {
    const { signal, onActivity } = this.#rig;
    return this.on(tree, (prover, project) => prover.prove(project, declared, signal, onActivity, { coverage }));
  }

  keep(result: CheckResult): Digest {
    const blob = Buffer.from(JSON.stringify(result));
    this.blobs.push(blob);
    return digestOf(blob);
  }

  /** For work on earlier source, which many drafts and parts ask for. Returns it with the entry that finds it again. */
  async once(what: unknown, run: () => Promise<CheckResult>): Promise<[CheckResult, Record<string, Digest>]> {
    const { journal } = this.#rig;
    const key = digestOfValue(what);
    const recorded = Object.values(journal.state.parts).flatMap(({ checks }) => Object.values(checks));
    const result = storedTrial(journal, recorded.find(({ trials }) => trials?.[key])?.trials?.[key]) ?? (await run());
    return [result, { [key]: this.keep(result) }];
  }
}

/** Commands that were cut short say nothing about the code, and give no result. */
export async function unlessStopped<Result>({ signal }: Rig, work: Promise<Result>): Promise<Result | undefined> {
  const result = await work.catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
  return signal.aborted ? undefined : result;
}
