import { dirname } from "node:path";
import type { Digest } from "../base/digest.ts";
import { JOB_DIR } from "../base/layout.ts";
import { sourceAt } from "../flow/digests.ts";
import { type Part, partsOf } from "../flow/plan.ts";
import { type Job, openFindings, stateOf } from "../flow/state.ts";
import { briefFor, SINCE_FILE } from "../method/brief.ts";
import { REPORT_FILE } from "../method/report.ts";
import { JOB_FILE, type JobFile } from "../workers/job-file.ts";
import { documentsDiff } from "./differences.ts";
import { makeRealFolder, writeDocument } from "./plain-files.ts";
import type { Rig } from "./rig.ts";
import { BRIEF_FILE } from "./status.ts";

export interface Furnishing {
  part: Part;
  job: Pick<Job, "id" | "kind" | "round">;
  repair?: string;
  /** Work from the job's last turn that was not accepted, and that it is to go on from. */
  carried?: { source: string; documents: Map<string, Buffer> };
}

/** The documents that a job of this part is given: the team's rules, and the run's work up to here. */
export function documentsGiven({ journal, setup }: Rig, part: Part): Record<string, Digest> {
  const parts = partsOf(journal.state.started.plan);
  const soFar = parts.slice(0, parts.findIndex(({ id }) => id === part.id) + 1);
  return Object.assign({}, setup.rules, ...soFar.map(({ id }) => stateOf(journal.state, id).draft?.documents));
}

/** Lays out a job's checkout for one turn, and returns its brief. */
export async function furnish(rig: Rig, { part, job, repair, carried }: Furnishing): Promise<string> {
  const { journal, setup } = rig;
  const source = carried?.source ?? sourceAt(journal.state, part);
  const [checkout, prover] = await Promise.all([rig.checkout(job.kind), rig.prover()]);
  rig.onActivity("preparing the checkout and its dependencies");
  const project = await rig.project(checkout, source);
  await checkout.reset(source, { keep: prover.dependencyPaths(project.files) });
  // Reading and planning need no dependencies, and the tests will report this again where it matters.
  const trouble = await prover.provide(project, rig.signal);
  if (trouble) rig.onActivity(trouble);

  const brief = briefFor(job.kind, {
    method: setup.method,
    state: journal.state,
    part,
    rules: Object.keys(setup.rules),
  });
  // An engine is started in the checkout, while an attached agent has to be sent there.
  const whereabouts =
    rig.isAttached &&
    `Work in ${checkout.directory}\nAll paths below are relative to that folder. Change nothing outside it.`;
  const files = new Map<string, string | Uint8Array>([
    ...Object.entries(documentsGiven(rig, part)).map(
      ([path, digest]) => [path, journal.home.ledger.blob(digest)] as const,
    ),
    ...(carried?.documents ?? []),
    ...(await diffsFor(rig, part, job)),
    [JOB_FILE, `${JSON.stringify(jobFile(rig, part, job), null, 2)}\n`],
    [BRIEF_FILE, `${[whereabouts, brief, repair].filter(Boolean).join("\n\n")}\n`],
  ]);
  for (const [path, content] of files) writeDocument(checkout.directory, path, content);
  for (const { path } of part.outputs) makeRealFolder(checkout.directory, dirname(path));
  return brief;
}

function jobFile({ journal }: Rig, part: Part, { id, kind, round }: Furnishing["job"]): JobFile {
  const own = stateOf(journal.state, part.id);
  const paths = (artifacts: Part["inputs"]): string[] => artifacts.map(({ path }) => path);
  const authoring = kind === "author";
  return {
    run: journal.id,
    job: id,
    kind,
    stage: part.stage,
    part: part.id,
    version: ((authoring ? own.draft : own.review)?.version ?? 0) + 1,
    round,
    writesSource: authoring && part.writesSource,
    inputs: paths(authoring ? part.inputs : [...part.inputs, ...part.outputs]),
    outputs: authoring ? paths(part.outputs) : [],
    findings: openFindings(own).map((finding) => finding.id),
    report: REPORT_FILE,
  };
}

async function diffsFor(rig: Rig, part: Part, { kind }: Furnishing["job"]): Promise<[string, string][]> {
  const { journal } = rig;
  const { draft, review } = stateOf(journal.state, part.id);
  const now = documentsGiven(rig, part);
  if (kind === "author") return draft ? [[SINCE_FILE, documentsDiff(journal, draft.inputs, now)]] : [];
  const store = await rig.store();
  const sourceSince = async (tree?: string): Promise<string> =>
    tree && draft?.source ? store.diff(tree, draft.source) : "";
  const files: [string, string][] = [];
  if (part.writesSource) files.push([`${JOB_DIR}/changes.diff`, await sourceSince(journal.state.started.source)]);
  if (review) {
    files.push([
      SINCE_FILE,
      documentsDiff(journal, review.saw.documents, now) + (await sourceSince(review.saw.source)),
    ]);
  }
  return files;
}
