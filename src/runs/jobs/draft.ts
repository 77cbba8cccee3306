import { digestOf } from "../../base/digest.ts";
import { someOf, textOf } from "../../base/text.ts";
import type { Part } from "../../flow/plan.ts";
import type { Job } from "../../flow/state.ts";
import type { Report } from "../../method/report.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { commitOn } from "../../workspace/history.ts";
import { factsOf, stamped } from "../documents.ts";
import { readDocument } from "../plain-files.ts";
import { recomposed } from "../recompose.ts";
import type { Rig } from "../rig.ts";
import { refusal, type Verdict } from "./verdict.ts";

const CONFLICT_MARKER = /^(?:<{7}|>{7}) /m;
/** Changed files are searched for secrets this many at a time, to bound the memory that it takes. */
const FILES_AT_ONCE = 100;

interface HandedIn {
  part: Part;
  job: Job;
  checkout: Checkout;
  report: Report;
  source: string;
  changed: string[];
}

/** What an author handed in, as a draft. */
export async function draftFrom(rig: Rig, work: HandedIn): Promise<Verdict> {
  const { part, job, checkout, report, source } = work;
  const exception = instead(work);
  if (exception) return exception;
  const found = part.outputs.map((artifact) => ({
    ...artifact,
    content: readDocument(checkout.directory, artifact.path),
  }));
  const written = found.flatMap(({ content, ...artifact }) =>
    content && textOf(content).trim()
      ? [{ ...artifact, content: stamped(rig.journal, rig.setup, artifact, content) }]
      : [],
  );
  const absent = part.outputs.filter(({ id }) => !written.some((one) => one.id === id));
  // At minimal depth any document may be waived, as long as one is left and nothing is read out of it.
  const mayWaive = ({ optional, ids, commands, lists }: Part["outputs"][number]): boolean =>
    optional === true ||
    (rig.journal.state.plan.depth === "minimal" && written.length > 0 && !ids && !commands && !lists);
  const missing = absent
    .filter((artifact) => !(mayWaive(artifact) && report.waived[artifact.id]))
    .map(({ path }) => path);
  if (missing.length > 0) {
    const claim =
      report.status === "done" ? "reported success" : "has a default for every question, and so should go on,";
    const waivable = absent.filter((one) => mayWaive(one) && !report.waived[one.id]).map(({ id }) => id);
    const way =
      waivable.length > 0 ? ` If ${someOf(waivable)} does not apply, the report's \`waived\` must say why.` : "";
    return refusal("nothing-written", `The agent ${claim} but did not write ${someOf(missing)}.${way}`);
  }
  const leaks = written.filter(({ content }) => rig.redactor.holdsKnownSecret(content)).map(({ path }) => path);
  const fault = leaks.length > 0 ? leakIn(leaks) : job.footing && (await faultInCode(rig, work));
  if (fault) return fault;

  const { footing } = job;
  const code =
    footing &&
    (source === footing.source
      ? { source, commit: footing.commit }
      : await commitOn(await rig.store(), source, [footing.commit], part.title));
  const { propose } = report;
  const amendment = propose
    ? recomposed(rig.journal, rig.setup, { ...propose, profile: propose.profile || undefined }, "agent")
    : undefined;
  return {
    blobs: written.map(({ content }) => content),
    event: {
      type: "draft.delivered",
      job: job.id,
      documents: Object.fromEntries(written.map(({ path, content }) => [path, digestOf(content)])),
      facts: factsOf(rig.journal, part, new Map(written.map(({ path, content }) => [path, content]))),
      code,
      summary: report.summary,
      waivers: Object.fromEntries(absent.map(({ id }) => [id, report.waived[id] ?? ""])),
      assumptions: report.questions,
      amendment,
    },
  };
}

/** What an author may report in place of its work. */
function instead({
  part,
  job: { id: job },
  report: { status, reason, summary, questions },
}: HandedIn): Verdict | undefined {
  if (status === "not_applicable") {
    if (!part.conditional) return refusal("bad-report", "This stage always applies. Do it, or report `blocked`.");
    if (!reason && !summary) return refusal("bad-report", "The status `not_applicable` needs a `reason`.");
    const nothing = { documents: {}, facts: { entries: {} }, waivers: {}, summary: "", assumptions: [] };
    return { event: { type: "draft.delivered", job, ...nothing, skipped: reason || summary } };
  }
  if (questions.every((question) => question.default !== undefined)) return undefined;
  if (status === "questions") return { event: { type: "job.asked", job, questions } };
  return refusal(
    "bad-report",
    "A question has no `default`. Give what you went on with, or use the status `questions`.",
  );
}

async function faultInCode(rig: Rig, { part, job, checkout, source, changed }: HandedIn): Promise<Verdict | undefined> {
  if (!part.merges && source === job.footing?.base)
    return refusal("nothing-written", "The agent reported success but did not write any code.");
  if (checkout.withheld.length > 0) {
    const message = `Pawl keeps secret files out of a project's source, so ${someOf(checkout.withheld)} would be lost.`;
    return refusal("secret-file", `${message} Make the code work without, or give an example such as .env.example.`);
  }
  const store = await rig.store();
  const conflicted = [...(await store.read(source, job.footing?.conflicts ?? []))].filter(([, content]) =>
    CONFLICT_MARKER.test(content.toString()),
  );
  if (conflicted.length > 0)
    return refusal("conflict-left", `Conflict markers are left in ${someOf(conflicted.map(([path]) => path))}.`);
  for (let start = 0; start < changed.length; start += FILES_AT_ONCE) {
    const paths = changed.slice(start, start + FILES_AT_ONCE);
    const leaks = [...(await store.read(source, paths))]
      .filter(([, content]) => rig.redactor.holdsKnownSecret(content))
      .map(([path]) => path);
    // A value that the project held before the job, such as a test password, is not the job's leak.
    const before = await store.read(job.source, leaks);
    const fresh = leaks.filter((path) => !rig.redactor.holdsKnownSecret(before.get(path) ?? Buffer.alloc(0)));
    if (fresh.length > 0) return leakIn(fresh);
  }
  return undefined;
}

function leakIn(paths: string[]): Verdict {
  return refusal("secret-leak", `A key, token or granted secret stands in ${someOf(paths)}. Take it out.`);
}
