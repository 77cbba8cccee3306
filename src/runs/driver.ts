import { existsSync } from "node:fs";
import { join } from "node:path";
import { next, type Step } from "../flow/next.ts";
import type { Job } from "../flow/state.ts";
import { type Lease, takeLease } from "../ledger/lease.ts";
import { JOB_FILE } from "../workers/job-file.ts";
import { applyRun } from "./apply.ts";
import { runChecks } from "./check.ts";
import { tidyEnded } from "./clean.ts";
import { collectJob } from "./collect.ts";
import { approveByPolicy, recordStop } from "./decide.ts";
import { finish } from "./finish.ts";
import type { Journal } from "./journal.ts";
import { openPath, showDocuments, takeHandEdits } from "./open-folder.ts";
import { type DriveOptions, Rig } from "./rig.ts";
import { repairJob, startJob } from "./turn.ts";

const WATCH_MS = 200;

/**
 * Performs steps until the run must wait or has ended. Resuming is the same thing, since all state is in the ledger.
 * Returns false, having done nothing, while another process drives the run.
 */
export async function drive(journal: Journal, options: DriveOptions = {}): Promise<boolean> {
  const lease = takeLease(journal.home.ledger, journal.id);
  if (!lease) return false;
  const halt = new AbortController();
  const watch = setInterval(() => watchFor(journal, lease, halt), WATCH_MS);
  let rig: Rig | undefined;
  try {
    journal.refresh();
    rig = new Rig(journal, AbortSignal.any([halt.signal, ...(options.signal ? [options.signal] : [])]), options);
    const approve = [...rig.setup.approve, ...(options.approve ?? [])];
    for (let step = takeStock(journal); step && !rig.signal.aborted; step = takeStock(journal)) {
      if ((await perform(rig, step, lease, approve)) === "wait") break;
    }
    await rig.close();
    if (journal.state.ending) await tidyEnded(journal);
    if (journal.state.ending?.status === "completed" && rig.setup.applyWhenDone && !journal.state.applied) {
      await applyRun(journal);
    }
    return true;
  } finally {
    clearInterval(watch);
    await rig?.close();
    lease.release();
  }
}

/** `pawl cancel` is another process, and reaches this one only through the ledger. */
function watchFor(journal: Journal, lease: Lease, halt: AbortController): void {
  try {
    journal.refresh();
    if (journal.state.ending || !lease.isHeld()) halt.abort();
  } catch {
    // The loop reads the ledger next, and reports what is wrong with it.
    halt.abort();
  }
}

function takeStock(journal: Journal): Step | undefined {
  journal.refresh();
  const [step] = next(journal.state);
  if (!step) return undefined;
  // An edit taken in while a job is out would change what that job is judged against.
  if (step.do !== "await" && step.do !== "collect") takeHandEdits(journal);
  showDocuments(journal);
  const { limits, updatedAt } = journal.state;
  if (limits.deadline && updatedAt < limits.deadline && new Date().toISOString() >= limits.deadline) {
    journal.record({ type: "deadline.passed" });
  }
  return next(journal.state)[0];
}

async function perform(rig: Rig, step: Step, lease: Lease, approve: string[]): Promise<"wait" | "go on"> {
  const { journal } = rig;
  if (step.do === "ask") {
    recordStop(journal, step.decision.id);
    return approveByPolicy(journal, step.decision, approve) ? "go on" : "wait";
  }
  if (step.do === "await" || step.do === "collect") {
    const { job } = step;
    if (rig.isAttached && !existsSync(join(openPath(journal, job.kind), JOB_FILE))) {
      journal.record({ type: "job.interrupted", job: job.id, ms: 0, why: "checkout-gone" });
    } else if (step.do === "collect") await collectJob(rig, step.part, job);
    else if (rig.isAttached) return "wait";
    else journal.record({ type: "job.interrupted", job: job.id, ms: timeBeforeCrash(job, lease), why: "crash" });
  }
  if (step.do === "start") await startJob(rig, step);
  if (step.do === "repair") await repairJob(rig, step.part, step.job);
  if (step.do === "check") await runChecks(rig, step.part, step.checks);
  if (step.do === "finish") await finish(rig);
  return "go on";
}

function timeBeforeCrash({ since }: Job, { predecessorAliveAt = 0 }: Lease): number {
  return Math.max(0, predecessorAliveAt - Date.parse(since));
}
