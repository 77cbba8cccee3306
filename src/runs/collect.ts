import { digestOf } from "../base/digest.ts";
import { PawlError } from "../base/pawl-error.ts";
import { oneLine, someOf, textOf } from "../base/text.ts";
import { sourceAt } from "../flow/digests.ts";
import type { Problem, RunEvent } from "../flow/events.ts";
import type { Part } from "../flow/plan.ts";
import { sameId } from "../flow/reply.ts";
import { type Job, openFindings, stateOf } from "../flow/state.ts";
import { REPORT_FILE, type Report, readReport } from "../method/report.ts";
import { documentsGiven } from "./furnish.ts";
import { readDocument } from "./plain-files.ts";
import type { Rig } from "./rig.ts";
import { trespassIn } from "./trespass.ts";

type Verdict = { event: RunEvent; blobs?: Uint8Array[] } | { problem: Problem };

/** Finds out what a job really did. One event publishes all of it, or none. */
export async function collectJob(rig: Rig, part: Part, job: Job): Promise<void> {
  await reportStrays(rig, job);
  const verdict = await vet(rig, part, job).catch((error): Verdict => {
    if (error instanceof PawlError && error.code !== "ledger-tampered") return refusal(error.code, error.message);
    throw error;
  });
  if ("event" in verdict) rig.journal.record(verdict.event, verdict.blobs);
  else rig.journal.record({ type: "job.refused", job: job.id, problem: verdict.problem });
}

async function reportStrays(rig: Rig, { id, workspace }: Job): Promise<void> {
  if (!workspace) return;
  const store = await rig.store();
  const changes = await store.changes(workspace, (await store.snapshot()).tree);
  const paths = changes.map(({ path }) => path).filter((path) => !rig.journal.state.strayed.includes(path));
  if (paths.length > 0) rig.journal.record({ type: "workspace.strayed", job: id, paths: paths.slice(0, 100) });
}

async function vet(rig: Rig, part: Part, job: Job): Promise<Verdict> {
  const [store, checkout] = await Promise.all([rig.store(), rig.checkout(job.kind)]);
  const authoring = job.kind === "author";
  const base = sourceAt(rig.journal.state, part);
  const source = await checkout.capture();
  const changedSource = source === base ? [] : (await store.changes(base, source)).map(({ path }) => path);
  const outputs = authoring ? part.outputs.map(({ path }) => path) : [];
  const given = documentsGiven(rig, part);
  const maySource = authoring && part.writesSource;
  const trespass = trespassIn({ checkout: checkout.directory, given, outputs, changedSource, maySource });
  if (trespass) return { problem: trespass };

  const reportFile = readDocument(checkout.directory, REPORT_FILE);
  if (!reportFile) {
    const wrote = changedSource.length > 0 || outputs.some((path) => readDocument(checkout.directory, path));
    const said = job.lastWords ? ` It said: "${oneLine(job.lastWords, 300)}"` : "";
    if (wrote) return refusal("no-report", `The agent wrote no ${REPORT_FILE}.${said}`);
    return refusal("nothing-written", `The agent ended its turn and wrote nothing, not even ${REPORT_FILE}.${said}`);
  }
  const read = readReport(textOf(reportFile));
  if ("problem" in read) return read;
  const { report } = read;
  if (report.status === "blocked") {
    const message = `The agent says that it is blocked: ${report.reason || report.summary || "it gave no reason."}`;
    return { event: { type: "job.failed", job: job.id, problem: { code: "agent-blocked", message } } };
  }
  if (!authoring) return reviewOf(rig, part, job, report);
  const exception = instead(part, job, report);
  if (exception) return exception;

  const written = outputs.map((path) => ({ path, content: readDocument(checkout.directory, path) }));
  const missing = written.filter(({ content }) => !content || textOf(content).trim() === "").map(({ path }) => path);
  if (missing.length > 0) {
    const claim =
      report.status === "done" ? "reported success" : "has a default for every question, and so should go on,";
    return refusal("nothing-written", `The agent ${claim} but did not write ${someOf(missing)}.`);
  }
  if (maySource && source === rig.journal.state.started.source) {
    return refusal("nothing-written", "The agent reported success but did not write any code.");
  }
  if (maySource && checkout.withheld.length > 0) {
    const message = `Pawl keeps secret files out of a project's source, so ${someOf(checkout.withheld)} would be lost.`;
    return refusal("secret-file", `${message} Make the code work without, or give an example such as .env.example.`);
  }
  if (maySource) await store.commit(source, `${part.title} (${job.id})`);
  const blobs = written.flatMap(({ content }) => content ?? []);
  const documents = Object.fromEntries(written.map(({ path, content }) => [path, digestOf(content ?? "")]));
  const draft = { documents, source: maySource ? source : undefined, summary: report.summary };
  return { event: { type: "draft.delivered", job: job.id, ...draft, assumptions: report.questions }, blobs };
}

/** What an author may report in place of its work. */
function instead(part: Part, { id: job }: Job, { status, reason, questions }: Report): Verdict | undefined {
  if (status === "not_applicable") {
    if (!part.conditional) return refusal("bad-report", "This stage always applies. Do it, or report `blocked`.");
    if (!reason) return refusal("bad-report", "The status `not_applicable` needs a `reason`.");
    return { event: { type: "draft.delivered", job, documents: {}, summary: "", skipped: reason, assumptions: [] } };
  }
  if (questions.every((question) => question.default !== undefined)) return undefined;
  if (status === "questions") return { event: { type: "job.asked", job, questions } };
  return refusal(
    "bad-report",
    "A question has no `default`. Give what you went on with, or use the status `questions`.",
  );
}

function reviewOf({ journal }: Rig, part: Part, job: Job, { status, summary, findings, fixed }: Report): Verdict {
  if (status !== "done")
    return refusal("bad-report", "A review's status is `done` or `blocked`. Report doubts as findings.");
  const open = openFindings(stateOf(journal.state, part.id)).map(({ id }) => id);
  const closed = open.filter((id) => fixed.some((named) => sameId(named, id)));
  return { event: { type: "review.delivered", job: job.id, summary, findings, fixed: closed } };
}

function refusal(code: string, message: string): Verdict {
  return { problem: { code, message } };
}
