import { PawlError } from "../../base/pawl-error.ts";
import { oneLine, someOf, textOf } from "../../base/text.ts";
import type { Part } from "../../flow/plan.ts";
import { sameId } from "../../flow/reply.ts";
import { isReviewers, type Job, openFindings, seatOf, stateOf } from "../../flow/state.ts";
import { REPORT_FILE, type Report, readReport } from "../../method/report.ts";
import { readDocument } from "../plain-files.ts";
import type { Rig } from "../rig.ts";
import { draftFrom } from "./draft.ts";
import { captureSource } from "./furnish.ts";
import { ruleOn } from "./gate.ts";
import { modelFor } from "./start.ts";
import { trespassIn } from "./trespass.ts";
import { refusal, type Verdict } from "./verdict.ts";

/** Finds out what a job really did. One event publishes all of it, or none. */
export async function collectJob(rig: Rig, part: Part, job: Job): Promise<void> {
  await reportStrays(rig, job);
  // The turn may have been another process's, and work must never be searched for fewer secrets than it had in reach.
  const [worker, seat] = await Promise.all([rig.worker(job.kind), rig.seat(job), rig.prover()]);
  await worker.learnSecrets?.(seat, modelFor(rig, part, job));
  const verdict = await rig
    .inTurn(seatOf(job), () => vet(rig, part, job))
    .catch((error): Verdict => {
      if (error instanceof PawlError && error.code !== "ledger-tampered") return refusal(error.code, error.message);
      throw error;
    });
  if ("event" in verdict) rig.journal.record(verdict.event, verdict.blobs);
  else rig.journal.record({ type: "job.refused", job: job.id, problem: verdict.problem });
}

async function reportStrays(rig: Rig, { id, workspace }: Job): Promise<void> {
  if (!workspace) return;
  const store = await rig.store();
  const changes = await store.changes(workspace, (await store.snapshot(rig.confines.withhold)).tree);
  const paths = changes.map(({ path }) => path).filter((path) => !rig.journal.state.strayed.includes(path));
  if (paths.length > 0) rig.journal.record({ type: "workspace.strayed", job: id, paths: paths.slice(0, 100) });
}

async function vet(rig: Rig, part: Part, job: Job): Promise<Verdict> {
  const [store, checkout] = await Promise.all([rig.store(), rig.checkoutOf(job)]);
  const source = await captureSource(rig, checkout, job);
  const changed = (await store.changes(job.source, source)).map(({ path }) => path);
  const outputs = job.kind === "author" ? part.outputs.map(({ path }) => path) : [];
  const writes = job.kind === "author" && part.writesSource ? (part.writes ?? ["**"]) : [];
  const trespass = trespassIn({ checkout: checkout.directory, given: job.given, outputs, changed, writes });
  if (trespass) return { problem: trespass };

  // Whatever the engine did or did not ask about, nothing that policy forbids is ever published.
  const written = changed.map((subject) => ({ scope: "filesystem.write" as const, subject }));
  const ruled = ruleOn(rig, written, (action) => rig.confines.policy.judgeName(action));
  if ("denied" in ruled) return refusal("policy-denies", `${ruled.reason} Undo: ${someOf(ruled.denied)}.`);

  const reportFile = readDocument(checkout.directory, REPORT_FILE);
  if (!reportFile) {
    const wrote = changed.length > 0 || outputs.some((path) => readDocument(checkout.directory, path));
    const said = job.lastWords ? ` It said: "${oneLine(job.lastWords, 300)}"` : "";
    if (wrote) return refusal("no-report", `The agent wrote no ${REPORT_FILE}.${said}`);
    return refusal("nothing-written", `The agent ended its turn and wrote nothing, not even ${REPORT_FILE}.${said}`);
  }
  const read = readReport(rig.redactor.redact(textOf(reportFile)));
  if ("problem" in read) return read;
  const { report } = read;
  if (report.status === "blocked") {
    const message = `The agent says that it is blocked: ${report.reason || report.summary || "it gave no reason."}`;
    return { event: { type: "job.failed", job: job.id, problem: { code: "agent-blocked", message } } };
  }
  if ("pause" in ruled) return { event: { type: "job.paused", job: job.id, pause: ruled.pause } };
  return job.kind === "author"
    ? draftFrom(rig, { part, job, checkout, report, source, changed })
    : opinionFrom(rig, part, job, report);
}

function opinionFrom({ journal }: Rig, part: Part, { id: job, kind }: Job, report: Report): Verdict {
  const { status, summary, findings, fixed, points, objections } = report;
  if (status !== "done")
    return refusal("bad-report", "This job's status is `done` or `blocked`. Put your doubts in the report.");
  if (kind === "contribute") return { event: { type: "contribution.delivered", job, points, objections } };
  const open = openFindings(stateOf(journal.state, part.id)).filter(isReviewers);
  const closed = open.map(({ id }) => id).filter((id) => fixed.some((named) => sameId(named, id)));
  return { event: { type: "review.delivered", job, summary, findings, fixed: closed } };
}
