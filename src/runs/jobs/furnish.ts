import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { JOB_DIR } from "../../base/layout.ts";
import { PawlError } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import type { Part } from "../../flow/plan.ts";
import { isAttached, type Job, openFindings, stateOf } from "../../flow/state.ts";
import { briefFor, followUpFor } from "../../method/brief.ts";
import { SINCE_FILE } from "../../method/brief-work.ts";
import { REPORT_FILE } from "../../method/report.ts";
import { JOB_FILE, type JobFile } from "../../workers/job-file.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { documentsDiff } from "../differences.ts";
import { makeRealFolder, readDocument, writeDocument } from "../plain-files.ts";
import type { Rig } from "../rig.ts";
import { BRIEF_FILE } from "../status.ts";
import { holdsWorkOf, noteOccupant } from "./occupant.ts";

type Files = [path: string, content: string | Uint8Array][];

/** Lays out a job's checkout for one turn, and returns what to tell the agent. */
export async function furnish(rig: Rig, part: Part, job: Job): Promise<{ brief: string; repair?: string }> {
  const { journal, setup } = rig;
  const [checkout, prover] = await Promise.all([rig.checkoutOf(job), rig.prover()]);
  rig.onActivity("preparing the checkout and its dependencies");
  const carried = await salvage(rig, checkout, part, job);
  const project = await rig.project(checkout, carried.source);
  noteOccupant(journal, job, "out");
  await checkout.reset(carried.source, { keep: prover.dependencyPaths(project.files) });
  // Reading and planning need no dependencies, and the tests will report this again where it matters.
  const trouble = await prover.provide(project, rig.signal);
  if (trouble) rig.onActivity(trouble);

  const brief = briefFor({ ...setup, state: journal.state, part, job });
  const repair = followUpFor(journal.state, part, job);
  // An engine is started in the checkout, while an attached agent has to be sent there.
  const whereabouts =
    isAttached(journal.state, job.kind) &&
    `Work in ${checkout.directory}\nAll paths below are relative to that folder. Change nothing outside it.`;
  const files: Files = [
    ...Object.entries(job.given).map(([path, digest]): Files[number] => [path, journal.home.ledger.blob(digest)]),
    ...carried.documents,
    ...(await diffsFor(rig, part, job)),
    ...receiptsFor(rig),
    [BRIEF_FILE, `${[whereabouts, brief, repair].filter(Boolean).join("\n\n")}\n`],
    // Last, since it marks the checkout as ready for this turn.
    [JOB_FILE, `${JSON.stringify(jobFile(rig, part, job), null, 2)}\n`],
  ];
  for (const { path } of part.outputs) makeRealFolder(checkout.directory, dirname(path));
  for (const [path, content] of files) writeDocument(checkout.directory, path, content);
  noteOccupant(journal, job, "in");
  return { brief, repair };
}

/** The source that a job has left in its checkout. */
export async function captureSource(rig: Rig, checkout: Checkout, job: Job): Promise<string> {
  if (rig.confines.grants.files.length > 0)
    await (await rig.prover()).withdraw(await rig.project(checkout, job.source));
  return checkout.capture();
}

/** What a refused or interrupted author was allowed to write. The rest is put back, since it has no sure way to undo. */
async function salvage(
  rig: Rig,
  checkout: Checkout,
  part: Part,
  job: Job,
): Promise<{ source: string; documents: Files }> {
  const documents: Files = [];
  if (job.kind !== "author" || !holdsWorkOf(rig.journal, job) || !existsSync(checkout.directory)) {
    return { source: job.source, documents };
  }
  for (const { path } of part.outputs) {
    const content = await unlessFaulty(async () => readDocument(checkout.directory, path));
    if (content) documents.push([path, content]);
  }
  const source = part.writesSource && (await unlessFaulty(() => captureSource(rig, checkout, job)));
  return { source: source || job.source, documents };
}

/** The fault was the reason for the refusal, and the agent has been told of it. */
function unlessFaulty<Value>(read: () => Promise<Value>): Promise<Value | undefined> {
  return read().catch((error) => (error instanceof PawlError ? undefined : Promise.reject(error)));
}

function jobFile({ journal }: Rig, part: Part, { id, kind, role, round, given, footing }: Job): JobFile {
  const own = stateOf(journal.state, part.id);
  const outputs = kind === "author" ? part.outputs.map(({ path }) => path) : [];
  const before = { author: own.draft?.version, review: own.review?.version, contribute: own.contributions.length };
  return {
    run: journal.id,
    job: id,
    kind,
    role,
    stage: part.stage,
    part: part.definition,
    unit: part.unit?.name,
    version: (before[kind] ?? 0) + 1,
    round,
    writesSource: kind === "author" && part.writesSource,
    conflicts: footing?.conflicts ?? [],
    inputs: Object.keys(given).filter((path) => !outputs.includes(path)),
    outputs,
    findings: openFindings(own).map((finding) => finding.id),
    report: REPORT_FILE,
  };
}

async function diffsFor(rig: Rig, part: Part, { kind, given, source }: Job): Promise<Files> {
  const { journal } = rig;
  const { draft, review } = stateOf(journal.state, part.id);
  if (kind === "author") return draft ? [[SINCE_FILE, documentsDiff(journal, draft.inputs, given)]] : [];
  const store = await rig.store();
  const sourceSince = async (tree?: string): Promise<string> => (tree && draft?.code ? store.diff(tree, source) : "");
  const files: Files = draft?.code ? [[`${JOB_DIR}/changes.diff`, await sourceSince(draft.code.base)]] : [];
  if (review)
    files.push([
      SINCE_FILE,
      documentsDiff(journal, review.saw.documents, given) + (await sourceSince(review.saw.source)),
    ]);
  return files;
}

function receiptsFor({ journal }: Rig): Files {
  return journal.state.route.parts.flatMap(({ id, stage }) => {
    const { receipt } = stateOf(journal.state, id).operation;
    const stored = Object.entries(receipt ? { "output.log": receipt.log, ...receipt.outputs } : {});
    return stored.map(([name, digest]): Files[number] => [
      `${JOB_DIR}/receipts/${stage}/${name}`,
      textOf(journal.home.ledger.blob(digest)),
    ]);
  });
}
