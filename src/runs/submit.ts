import { existsSync } from "node:fs";
import { join } from "node:path";
import { badInput } from "../base/pawl-error.ts";
import { UNKNOWN_USAGE } from "../base/usage.ts";
import { next } from "../flow/next.ts";
import { isAttached, seatOf } from "../flow/state.ts";
import { REPORT_FILE } from "../method/report.ts";
import { isLaidOutFor } from "./jobs/job-in.ts";
import type { Journal } from "./journal.ts";
import { openPath } from "./open-folder.ts";

export function requireAttached({ state, id }: Journal): void {
  if (state.started.worker.kind === "attached") return;
  const message = `Run ${id} is done by ${state.started.worker.title}, so it has no work to hand out.`;
  throw badInput("not-attached", message, 'Start one with `pawl run --engine attached "<task>"`.');
}

/** Ends an attached agent's turn. Pawl cannot see how long the agent worked, so no time is charged. */
export function submitJob(journal: Journal): void {
  requireAttached(journal);
  journal.recordIf((state) => {
    const step = next(state).find((one) => one.do === "await" || one.do === "collect");
    if (step?.do === "collect") return undefined;
    if (step?.do !== "await") throw badInput("no-job", "No job is out.", "`pawl next` says what comes next.");
    const checkout = openPath(journal, seatOf(step.job));
    if (!isAttached(state, step.job.kind) || !isLaidOutFor(checkout, step.job))
      throw badInput("no-job", "No job is ready for you.", "`pawl next` says what comes next.");
    const report = join(checkout, REPORT_FILE);
    // Each turn starts without one, so this also stops a second submit from using up a repair round.
    if (!existsSync(report)) throw badInput("no-report", `There is no ${report}.`, "Write it, then submit again.");
    return { type: "job.submitted", job: step.job.id, ms: 0, usage: UNKNOWN_USAGE, lastWords: "" };
  });
}
