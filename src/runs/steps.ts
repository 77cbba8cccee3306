import type { Step } from "../flow/lifecycle.ts";
import type { Part } from "../flow/plan.ts";
import { isAttached, type Job, seatOf, stateOf } from "../flow/state.ts";
import type { Lease } from "../ledger/lease.ts";
import { runChecks } from "./check.ts";
import { approveByPolicy, recordStop } from "./decide.ts";
import { finish } from "./finish.ts";
import { collectJob } from "./jobs/collect.ts";
import { isLaidOutFor } from "./jobs/job-in.ts";
import { continueJob, mergeParts, startJob } from "./jobs/start.ts";
import { takeTurn } from "./jobs/turn.ts";
import { takeBaseline } from "./judging/baseline.ts";
import { openPath } from "./open-folder.ts";
import { OUTCOME_UNKNOWN, operate } from "./operate.ts";
import type { Rig } from "./rig.ts";
import { StorageGauge } from "./storage.ts";

/** Turns each step of the flow into what is really done. */
export class Stepper {
  readonly #rig: Rig;
  readonly #lease: Lease;
  readonly #approve: string[];
  readonly #gauge: StorageGauge;

  constructor(rig: Rig, lease: Lease, approve: string[]) {
    this.#rig = rig;
    this.#lease = lease;
    this.#approve = [...rig.setup.approve, ...approve];
    this.#gauge = new StorageGauge(rig.journal);
  }

  /** Gives nothing where the step was over at once, or waits for someone else. */
  perform(step: Step): Promise<void> | undefined {
    const rig = this.#rig;
    switch (step.do) {
      case "ask":
        recordStop(rig.journal, step.decision.id);
        approveByPolicy(rig.journal, step.decision, this.#approve);
        return undefined;
      case "start":
        return startJob(rig, step).then((begun) => (begun ? this.#turn(step.part) : undefined));
      case "repair":
      case "resume":
        return continueJob(rig, step.do, step.part, step.job).then((begun) =>
          begun ? this.#turn(step.part) : undefined,
        );
      case "await":
        return this.#findOut(step.part, step.job);
      case "collect":
        return collectJob(rig, step.part, step.job);
      case "baseline":
        return takeBaseline(rig);
      case "check":
        return runChecks(rig, step.part, step.checks);
      case "merge":
        return mergeParts(rig, step.part);
      case "operate":
        return operate(rig, step.part, step.attempt);
      case "await-operation":
        rig.journal.record({
          type: "operation.finished",
          part: step.part.id,
          attempt: step.attempt,
          problem: OUTCOME_UNKNOWN,
        });
        return undefined;
      case "finish":
        return finish(rig);
    }
  }

  #turn(part: Part): Promise<void> {
    const { job } = stateOf(this.#rig.journal.state, part.id);
    // A job whose unit was skipped under it may still be leaving this seat.
    return this.#rig.inTurn(`turns in ${job && seatOf(job)}`, () => takeTurn(this.#rig, part, this.#gauge));
  }

  /** A job that is out, and not with this driver, is either an attached agent's or was a dead driver's. */
  #findOut(part: Part, job: Job): Promise<void> | undefined {
    const { journal } = this.#rig;
    if (isAttached(journal.state, job.kind))
      return isLaidOutFor(openPath(journal, seatOf(job)), job) ? undefined : this.#turn(part);
    const ms = Math.max(0, (this.#lease.predecessorAliveAt ?? 0) - Date.parse(job.since));
    journal.record({ type: "job.interrupted", job: job.id, ms });
    return undefined;
  }
}
