import { next } from "../flow/next.ts";
import { type Lease, takeLease } from "../ledger/lease.ts";
import { applyRun } from "./apply.ts";
import { tidyEnded } from "./clean.ts";
import { takeHandEdits } from "./hand-edits.ts";
import type { Journal } from "./journal.ts";
import { showDocuments } from "./open-folder.ts";
import { type DriveOptions, Rig } from "./rig.ts";
import { Stepper } from "./steps.ts";

const WATCH_MS = 200;

/**
 * Performs steps until the run must wait or has ended. Resuming is the same thing, since all state is in the ledger.
 * Returns false, having done nothing, while another process drives the run.
 */
export async function drive(journal: Journal, options: DriveOptions = {}): Promise<boolean> {
  const lease = takeLease(journal.home.ledger, journal.id);
  if (!lease) return false;
  const halt = new AbortController();
  let rig: Rig | undefined;
  try {
    journal.refresh();
    rig = new Rig(journal, AbortSignal.any([halt.signal, ...(options.signal ? [options.signal] : [])]), options);
    if (!journal.state.ending) {
      rig.confines.requireAllowed(options.approve);
      takeHandEdits(journal);
    }
    await performAll(rig, new Stepper(rig, lease, options.approve ?? []), lease, halt);
    await rig.close();
    if (journal.state.ending) await tidyEnded(journal);
    if (journal.state.ending?.status === "completed" && rig.setup.applyWhenDone && !journal.state.applied)
      await applyRun(journal);
    journal.keepState();
    return true;
  } finally {
    await rig?.close();
    lease.release();
  }
}

/** Each part has one step under way at most. A fault in one stops the others in good order before it is reported. */
async function performAll(rig: Rig, stepper: Stepper, lease: Lease, halt: AbortController): Promise<void> {
  const { journal } = rig;
  const underWay = new Map<string, Promise<void>>();
  const faults: unknown[] = [];
  const fail = (error: unknown): void => {
    faults.push(error);
    halt.abort();
  };
  const launch = (): void => {
    // `pawl cancel` and `pawl decide` are other processes, and reach this one only through the ledger.
    journal.refresh();
    if (journal.state.ending || !lease.isHeld()) halt.abort();
    if (!rig.signal.aborted) takeStock(journal);
    for (const step of rig.signal.aborted ? [] : next(journal.state)) {
      const key = "part" in step ? step.part.id : step.do;
      const work = underWay.has(key) ? undefined : stepper.perform(step);
      if (work)
        underWay.set(
          key,
          work.catch(fail).finally(() => underWay.delete(key)),
        );
    }
  };
  for (;;) {
    const before = journal.state;
    try {
      launch();
    } catch (error) {
      fail(error);
    }
    if (underWay.size === 0 && (journal.state === before || rig.signal.aborted)) break;
    if (underWay.size > 0) await firstOf([...underWay.values()]);
  }
  if (faults.length > 0) throw faults[0];
  if (!journal.state.ending) showDocuments(journal);
}

function takeStock(journal: Journal): void {
  const [step] = next(journal.state);
  // Looking at every document costs too much to do after each event of a large run, and a stop is where it matters.
  if (step?.do === "ask" || step?.do === "finish" || step?.do === "operate") takeHandEdits(journal);
  showDocuments(journal, "changed");
  journal.keepState();
  const { limits, updatedAt } = journal.state;
  if (limits.deadline && updatedAt < limits.deadline && new Date().toISOString() >= limits.deadline)
    journal.record({ type: "deadline.passed" });
}

async function firstOf(work: Promise<void>[]): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([
    ...work,
    new Promise((resolve) => {
      timer = setTimeout(resolve, WATCH_MS);
    }),
  ]);
  clearTimeout(timer);
}
