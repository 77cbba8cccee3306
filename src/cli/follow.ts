import { setFlagsFromString } from "node:v8";
import { EXIT, type ExitCode } from "../base/pawl-error.ts";
import { openDecisions } from "../flow/next.ts";
import { type RunStatus, statusOf } from "../flow/progress.ts";
import { holderOf } from "../ledger/lease.ts";
import { applyRun } from "../runs/apply.ts";
import { busy } from "../runs/busy.ts";
import { drive } from "../runs/driver.ts";
import type { Journal } from "../runs/journal.ts";
import { reviewOf } from "../runs/review.ts";
import type { DriveOptions } from "../runs/rig.ts";
import { reportOn } from "../runs/status.ts";
import { type CommonOptions, spellerFor } from "./context.ts";
import { Live } from "./live.ts";
import { atTerminal, type Lines, paint, print, safe, show } from "./output.ts";
import { renderReview } from "./render/review.ts";
import { renderOutlook, spent } from "./render/status.ts";

// Listing a large tree makes much short-lived garbage, to which V8 would answer by taking 30 MB more.
setFlagsFromString("--semi-space-growth-factor=1");

const REPLAY_PAUSE_MS = 700;
const LOOK_AGAIN_MS = 500;

export const EXIT_FOR: Record<RunStatus, ExitCode> = {
  completed: EXIT.done,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  running: EXIT.waiting,
  waiting: EXIT.waiting,
  budget_exhausted: EXIT.budgetSpent,
};

/** The first Ctrl-C stops the job in good order. A second finds no listener, and ends Pawl at once. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const name of signals) process.once(name, abort);
  try {
    return await work(stop.signal);
  } finally {
    for (const name of signals) process.off(name, abort);
  }
}

/** Waits for the run to move on, but not for long: a driver that dies leaves no event. */
export function awhile(journal: Journal, signal: AbortSignal): Promise<void> {
  return journal.changed(signal, LOOK_AGAIN_MS);
}

/** Drives a run as far as it goes. At a terminal it asks in place and goes on; otherwise it says what it waits for. */
export async function follow(journal: Journal, options: CommonOptions & { approve?: string[] }): Promise<ExitCode> {
  const live = new Live(journal, options.json ? process.stderr : process.stdout);
  const interactive = atTerminal(options);
  await interruptible(async (signal) => {
    const driving = { signal, onActivity: live.onActivity, approve: options.approve };
    if (interactive) await converse(journal, options, live, { ...driving, replayPauseMs: REPLAY_PAUSE_MS });
    else if (!(await live.during(() => drive(journal, driving)))) throw busy(journal);
  }).finally(() => live.close());

  const [decision] = openDecisions(journal.state);
  const review: Lines =
    decision && !interactive && !options.json ? renderReview(safe(await reviewOf(journal, decision)), "brief") : [];
  const report = reportOn(journal);
  show(options, report, (shown) => [review, "", spent(shown), renderOutlook(shown, spellerFor(options, journal))]);
  return EXIT_FOR[report.status];
}

async function converse(
  journal: Journal,
  options: CommonOptions,
  live: Live,
  driving: DriveOptions & { signal: AbortSignal },
): Promise<void> {
  const [{ interview }, { agree, Withdrawn }] = await Promise.all([import("./interview.ts"), import("./prompt.ts")]);
  const { signal } = driving;
  const attached = journal.state.started.worker.kind === "attached";
  const hadEnded = journal.state.ending !== undefined;
  let toldOfAgent = false;
  while (!signal.aborted) {
    const drove = await live.during(() => drive(journal, driving));
    if (!drove && !attached) throw busy(journal);
    const [decision] = drove ? openDecisions(journal.state) : [];
    if (signal.aborted || (drove && journal.state.ending)) break;
    if (decision) {
      if (!(await interview(journal, decision))) break;
      continue;
    }
    if (!toldOfAgent && statusOf(journal.state) === "waiting") {
      print([
        renderOutlook(safe(reportOn(journal)), spellerFor(options, journal)),
        paint("dim", "Decisions will be asked here.\n"),
      ]);
      toldOfAgent = true;
    }
    await live.during(async () => {
      do await awhile(journal, signal);
      while (
        !signal.aborted &&
        (holderOf(journal.home.ledger, journal.id) || reportOn(journal).waitingFor === "agent")
      );
    });
  }
  if (hadEnded || journal.state.ending?.status !== "completed" || journal.state.applied) return;
  const wanted = await agree("Apply the result to your files now?").catch(
    (error) => !(error instanceof Withdrawn) && Promise.reject(error),
  );
  if (wanted) await applyRun(journal);
}
